# Written by deploy/generate.py, from bobbin_common/bus/catalogue.py. Do not edit.
asyncapi: 3.0.0
info:
  title: Bobbin
  version: '1'
  description: Bobbin's subjects on NATS JetStream. Ignore fields and kinds that you do not know. A body
    over 900 KB is sent as `{}`, with the name of the object that holds it in the `Bobbin-Object` header.
    `x-streams` lists all that is stored.
defaultContentType: application/json
servers:
  nats:
    host: nats:4222
    protocol: nats
channels:
  event:
    address: bobbin.event.{channel}.{thread}.{kind}.{lane}
    description: What happened to a thread, in Slack or among its workers
    parameters:
      channel:
        description: A Slack channel's id.
      thread:
        description: The ts of the thread's root with `_` for the dot, or `top` for the channel itself.
      kind:
        description: The message's `kind`.
      lane:
        description: The CRC-32 of `<channel>.<thread>`, modulo 32.
    messages:
      message:
        $ref: '#/components/messages/event.message'
      edit:
        $ref: '#/components/messages/event.edit'
      delete:
        $ref: '#/components/messages/event.delete'
      click:
        $ref: '#/components/messages/event.click'
      errand:
        $ref: '#/components/messages/event.errand'
      aside:
        $ref: '#/components/messages/event.aside'
      held:
        $ref: '#/components/messages/event.held'
      progressed:
        $ref: '#/components/messages/event.progressed'
      acted:
        $ref: '#/components/messages/event.acted'
      heartbeat:
        $ref: '#/components/messages/event.heartbeat'
      turn_ended:
        $ref: '#/components/messages/event.turn_ended'
      approval_wanted:
        $ref: '#/components/messages/event.approval_wanted'
      worker_offered:
        $ref: '#/components/messages/event.worker_offered'
      worker_exited:
        $ref: '#/components/messages/event.worker_exited'
      no_room:
        $ref: '#/components/messages/event.no_room'
      cut_off:
        $ref: '#/components/messages/event.cut_off'
      room_needed:
        $ref: '#/components/messages/event.room_needed'
      triggered:
        $ref: '#/components/messages/event.triggered'
      retire:
        $ref: '#/components/messages/event.retire'
      granted:
        $ref: '#/components/messages/event.granted'
      tick:
        $ref: '#/components/messages/event.tick'
  inbox:
    address: bobbin.inbox.{channel}.{thread}.{kind}
    description: What a thread's session, or at `top` the router, is to read
    parameters:
      channel:
        description: A Slack channel's id.
      thread:
        description: The ts of the thread's root with `_` for the dot, or `top` for the channel itself.
      kind:
        description: The message's `kind`.
    messages:
      entry:
        $ref: '#/components/messages/inbox.entry'
  outbox:
    address: bobbin.outbox.{channel}.{thread}.{kind}.{lane}
    description: What the host itself has to say in Slack
    parameters:
      channel:
        description: A Slack channel's id.
      thread:
        description: The ts of the thread's root with `_` for the dot, or `top` for the channel itself.
      kind:
        description: The message's `kind`.
      lane:
        description: The CRC-32 of `<channel>.<thread>`, modulo 32.
    messages:
      notice:
        $ref: '#/components/messages/outbox.notice'
      whisper:
        $ref: '#/components/messages/outbox.whisper'
      card:
        $ref: '#/components/messages/outbox.card'
      checklist:
        $ref: '#/components/messages/outbox.checklist'
      anchor:
        $ref: '#/components/messages/outbox.anchor'
  audit:
    address: bobbin.audit.{channel}.{thread}.{kind}
    description: What the bot did, and for whom
    parameters:
      channel:
        description: A Slack channel's id.
      thread:
        description: The ts of the thread's root with `_` for the dot, or `top` for the channel itself.
      kind:
        description: The message's `kind`.
    messages:
      spawned:
        $ref: '#/components/messages/audit.spawned'
      released:
        $ref: '#/components/messages/audit.released'
      posted:
        $ref: '#/components/messages/audit.posted'
      denied:
        $ref: '#/components/messages/audit.denied'
      decided:
        $ref: '#/components/messages/audit.decided'
      turned_away:
        $ref: '#/components/messages/audit.turned_away'
      outbound:
        $ref: '#/components/messages/audit.outbound'
      spent:
        $ref: '#/components/messages/audit.spent'
      repo_write:
        $ref: '#/components/messages/audit.repo_write'
      run_ended:
        $ref: '#/components/messages/audit.run_ended'
      link_requested:
        $ref: '#/components/messages/audit.link_requested'
      worker_removed:
        $ref: '#/components/messages/audit.worker_removed'
      set_aside:
        $ref: '#/components/messages/audit.set_aside'
  transcript:
    address: bobbin.transcript.{channel}.{thread}.entry
    description: What a thread's sessions did, entry by entry
    parameters:
      channel:
        description: A Slack channel's id.
      thread:
        description: The ts of the thread's root with `_` for the dot, or `top` for the channel itself.
    messages:
      heard:
        $ref: '#/components/messages/transcript.heard'
      text:
        $ref: '#/components/messages/transcript.text'
      reasoning:
        $ref: '#/components/messages/transcript.reasoning'
      tool_use:
        $ref: '#/components/messages/transcript.tool_use'
      tool_output:
        $ref: '#/components/messages/transcript.tool_output'
      error:
        $ref: '#/components/messages/transcript.error'
      compaction:
        $ref: '#/components/messages/transcript.compaction'
      gap:
        $ref: '#/components/messages/transcript.gap'
      cost:
        $ref: '#/components/messages/transcript.cost'
      started:
        $ref: '#/components/messages/transcript.started'
      ended:
        $ref: '#/components/messages/transcript.ended'
      removed:
        $ref: '#/components/messages/transcript.removed'
  post:
    address: bobbin.call.post
    description: Post a message
    messages:
      request:
        $ref: '#/components/messages/post.request'
  post.reply:
    address: null
    description: The reply whose `Bobbin-Outcome` header is `answered`.
    messages:
      answer:
        $ref: '#/components/messages/post.answer'
  upload:
    address: bobbin.call.upload
    description: Post files
    messages:
      request:
        $ref: '#/components/messages/upload.request'
  upload.reply:
    address: null
    description: The reply whose `Bobbin-Outcome` header is `answered`.
    messages:
      answer:
        $ref: '#/components/messages/upload.answer'
  update:
    address: bobbin.call.update
    description: Edit one of the bot's messages
    messages:
      request:
        $ref: '#/components/messages/update.request'
  update.reply:
    address: null
    description: The reply whose `Bobbin-Outcome` header is `answered`.
    messages:
      answer:
        $ref: '#/components/messages/update.answer'
  react:
    address: bobbin.call.react
    description: Add a reaction
    messages:
      request:
        $ref: '#/components/messages/react.request'
  react.reply:
    address: null
    description: The reply whose `Bobbin-Outcome` header is `answered`.
    messages:
      answer:
        $ref: '#/components/messages/react.answer'
  download:
    address: bobbin.call.download
    description: Fetch a file from Slack
    messages:
      request:
        $ref: '#/components/messages/download.request'
  download.reply:
    address: null
    description: The reply whose `Bobbin-Outcome` header is `answered`.
    messages:
      answer:
        $ref: '#/components/messages/download.answer'
  read:
    address: bobbin.call.read
    description: Read a thread or a channel
    messages:
      request:
        $ref: '#/components/messages/read.request'
  read.reply:
    address: null
    description: The reply whose `Bobbin-Outcome` header is `answered`.
    messages:
      answer:
        $ref: '#/components/messages/read.answer'
  ispublic:
    address: bobbin.call.ispublic
    description: Ask if a channel is public
    messages:
      request:
        $ref: '#/components/messages/ispublic.request'
  ispublic.reply:
    address: null
    description: The reply whose `Bobbin-Outcome` header is `answered`.
    messages:
      answer:
        $ref: '#/components/messages/ispublic.answer'
  permalink:
    address: bobbin.call.permalink
    description: Link to a thread
    messages:
      request:
        $ref: '#/components/messages/permalink.request'
  permalink.reply:
    address: null
    description: The reply whose `Bobbin-Outcome` header is `answered`.
    messages:
      answer:
        $ref: '#/components/messages/permalink.answer'
  look:
    address: bobbin.call.look
    description: Look at a pull request
    messages:
      request:
        $ref: '#/components/messages/look.request'
  look.reply:
    address: null
    description: The reply whose `Bobbin-Outcome` header is `answered`.
    messages:
      answer:
        $ref: '#/components/messages/look.answer'
  recall:
    address: bobbin.call.recall
    description: Read a transcript
    messages:
      request:
        $ref: '#/components/messages/recall.request'
  recall.reply:
    address: null
    description: The reply whose `Bobbin-Outcome` header is `answered`.
    messages:
      answer:
        $ref: '#/components/messages/recall.answer'
operations:
  event:
    action: send
    channel:
      $ref: '#/channels/event'
    x-stream: EVENT
  inbox:
    action: send
    channel:
      $ref: '#/channels/inbox'
    x-stream: INBOX
  outbox:
    action: send
    channel:
      $ref: '#/channels/outbox'
    x-stream: OUTBOX
  audit:
    action: send
    channel:
      $ref: '#/channels/audit'
    x-stream: AUDIT
  transcript:
    action: send
    channel:
      $ref: '#/channels/transcript'
    x-stream: TRANSCRIPT
  post:
    action: receive
    channel:
      $ref: '#/channels/post'
    reply:
      channel:
        $ref: '#/channels/post.reply'
    x-responder: slack-edge
    x-callers:
    - gateway
    - router
  upload:
    action: receive
    channel:
      $ref: '#/channels/upload'
    reply:
      channel:
        $ref: '#/channels/upload.reply'
    x-responder: slack-edge
    x-callers:
    - gateway
  update:
    action: receive
    channel:
      $ref: '#/channels/update'
    reply:
      channel:
        $ref: '#/channels/update.reply'
    x-responder: slack-edge
    x-callers:
    - gateway
  react:
    action: receive
    channel:
      $ref: '#/channels/react'
    reply:
      channel:
        $ref: '#/channels/react.reply'
    x-responder: slack-edge
    x-callers:
    - gateway
    - router
  download:
    action: receive
    channel:
      $ref: '#/channels/download'
    reply:
      channel:
        $ref: '#/channels/download.reply'
    x-responder: slack-edge
    x-callers:
    - gateway
  read:
    action: receive
    channel:
      $ref: '#/channels/read'
    reply:
      channel:
        $ref: '#/channels/read.reply'
    x-responder: slack-edge
    x-callers:
    - gateway
  ispublic:
    action: receive
    channel:
      $ref: '#/channels/ispublic'
    reply:
      channel:
        $ref: '#/channels/ispublic.reply'
    x-responder: slack-edge
    x-callers:
    - gateway
    - router
  permalink:
    action: receive
    channel:
      $ref: '#/channels/permalink'
    reply:
      channel:
        $ref: '#/channels/permalink.reply'
    x-responder: slack-edge
    x-callers:
    - gateway
    - transcripts
  look:
    action: receive
    channel:
      $ref: '#/channels/look'
    reply:
      channel:
        $ref: '#/channels/look.reply'
    x-responder: gateway
    x-callers:
    - gateway
    - scheduler
  recall:
    action: receive
    channel:
      $ref: '#/channels/recall'
    reply:
      channel:
        $ref: '#/channels/recall.reply'
    x-responder: transcripts
    x-callers:
    - gateway
x-streams:
  INTAKE:
    description: Slack's events as they arrived, before their authors are looked up
    subjects: bobbin.intake.>
    keepDays: 7
    writers:
    - slack-edge
    readers: []
  EVENT:
    description: What happened to a thread, in Slack or among its workers
    subjects: bobbin.event.>
    keepDays: 7
    writers:
    - gateway
    - orchestrator
    - router
    - scheduler
    - slack-edge
    readers:
    - orchestrator
    - slack-edge
  INBOX:
    description: What a thread's session, or at `top` the router, is to read
    subjects: bobbin.inbox.>
    keepDays: 7
    writers:
    - orchestrator
    readers:
    - gateway
    - router
  OUTBOX:
    description: What the host itself has to say in Slack
    subjects: bobbin.outbox.>
    keepDays: 7
    writers:
    - gateway
    - orchestrator
    - router
    - scheduler
    - slack-edge
    - transcripts
    readers: []
  AUDIT:
    description: What the bot did, and for whom
    subjects: bobbin.audit.>
    keepDays: 30
    writers:
    - gateway
    - orchestrator
    - router
    - slack-edge
    readers:
    - scheduler
    - transcripts
  TRANSCRIPT:
    description: What a thread's sessions did, entry by entry
    subjects: bobbin.transcript.>
    keepDays: '`transcripts.keepDays`'
    writers:
    - transcripts
    readers:
    - transcripts
  KV_threads:
    description: Each thread's record
    subjects: $KV.threads.>
    keepDays: until removed
    writers:
    - orchestrator
    readers:
    - gateway
    - orchestrator
    - scheduler
    - slack-edge
    - transcripts
  KV_live:
    description: The keys of the threads that have something going on
    subjects: $KV.live.>
    keepDays: until removed
    writers:
    - orchestrator
    readers:
    - gateway
    - orchestrator
    - scheduler
    - slack-edge
    - transcripts
  KV_workers:
    description: Each worker, with the hash of its token
    subjects: $KV.workers.>
    keepDays: until removed
    writers:
    - orchestrator
    - router
    readers:
    - gateway
    - orchestrator
    - router
    - transcripts
  KV_grants:
    description: What approvers have allowed
    subjects: $KV.grants.>
    keepDays: until removed
    writers:
    - orchestrator
    readers:
    - gateway
    - orchestrator
    - transcripts
  KV_nodes:
    description: Each orchestrator's heartbeat and room
    subjects: $KV.nodes.>
    keepDays: until removed
    writers:
    - orchestrator
    readers:
    - orchestrator
  KV_triggers:
    description: When each trigger lately fired
    subjects: $KV.triggers.>
    keepDays: 1
    writers:
    - orchestrator
    readers:
    - orchestrator
  KV_channel_names:
    description: For the config's channel patterns
    subjects: $KV.channel_names.>
    keepDays: until removed
    writers:
    - slack-edge
    readers:
    - gateway
    - orchestrator
    - router
    - scheduler
    - slack-edge
    - transcripts
  KV_conversations:
    description: The send-guard's view of each thread
    subjects: $KV.conversations.>
    keepDays: 7
    writers:
    - slack-edge
    readers:
    - slack-edge
  KV_directory:
    description: What Slack has said of people and bots
    subjects: $KV.directory.>
    keepDays: 30
    writers:
    - slack-edge
    readers:
    - slack-edge
  KV_watermark:
    description: Where catch-up begins
    subjects: $KV.watermark.>
    keepDays: until removed
    writers:
    - slack-edge
    readers:
    - slack-edge
  KV_edges:
    description: Each replica of slack-edge
    subjects: $KV.edges.>
    keepDays: 1
    writers:
    - slack-edge
    readers:
    - slack-edge
  KV_eyes:
    description: The reactions that may be showing
    subjects: $KV.eyes.>
    keepDays: until removed
    writers:
    - slack-edge
    readers:
    - slack-edge
  KV_status:
    description: The statuses that may be showing
    subjects: $KV.status.>
    keepDays: until removed
    writers:
    - slack-edge
    readers:
    - slack-edge
  KV_models:
    description: The models that the account has
    subjects: $KV.models.>
    keepDays: until removed
    writers:
    - gateway
    readers:
    - gateway
    - orchestrator
  KV_spend:
    description: Each day's cost, by scope
    subjects: $KV.spend.>
    keepDays: 400
    writers:
    - gateway
    readers:
    - gateway
    - orchestrator
    - transcripts
  KV_rate_limits:
    description: The account's limits, as last seen
    subjects: $KV.rate_limits.>
    keepDays: until removed
    writers:
    - gateway
    readers:
    - gateway
  KV_seen_files:
    description: The Slack files that each thread may download
    subjects: $KV.seen_files.>
    keepDays: 30
    writers:
    - gateway
    readers:
    - gateway
  KV_branches:
    description: Which thread made each branch
    subjects: $KV.branches.>
    keepDays: 365
    writers:
    - gateway
    readers:
    - gateway
  KV_unpushed:
    description: Each thread's unpushed work
    subjects: $KV.unpushed.>
    keepDays: 14
    writers:
    - gateway
    readers:
    - gateway
  KV_wakes:
    description: Scheduled wakes
    subjects: $KV.wakes.>
    keepDays: until removed
    writers:
    - gateway
    - orchestrator
    - scheduler
    readers:
    - gateway
    - orchestrator
    - router
    - scheduler
    - transcripts
  KV_watches:
    description: Watched pull requests
    subjects: $KV.watches.>
    keepDays: until removed
    writers:
    - gateway
    - scheduler
    readers:
    - gateway
    - scheduler
  KV_scheduler_cursors:
    description: How far the outcomes of wakes have been read
    subjects: $KV.scheduler_cursors.>
    keepDays: until removed
    writers:
    - scheduler
    readers:
    - scheduler
  KV_leases:
    description: Which replica holds each single job
    subjects: $KV.leases.>
    keepDays: 1
    writers:
    - router
    - scheduler
    readers:
    - router
    - scheduler
  KV_routers:
    description: Each channel's judging session
    subjects: $KV.routers.>
    keepDays: until removed
    writers:
    - router
    readers:
    - router
  KV_transcripts:
    description: A summary of each thread's transcript
    subjects: $KV.transcripts.>
    keepDays: '`transcripts.keepDays`'
    writers:
    - transcripts
    readers:
    - gateway
    - transcripts
  KV_transcript-parts:
    description: The whole of each clipped entry
    subjects: $KV.transcript-parts.>
    keepDays: '`transcripts.keepDays`'
    writers:
    - transcripts
    readers:
    - transcripts
  KV_transcript-progress:
    description: How far each raw file has been read
    subjects: $KV.transcript-progress.>
    keepDays: 30
    writers:
    - transcripts
    readers:
    - transcripts
  OBJ_overflow:
    description: Bodies too large for a plane, which it outlasts
    subjects: $O.overflow.>
    keepDays: 31
    writers:
    - gateway
    - orchestrator
    - router
    - scheduler
    - slack-edge
    - transcripts
    readers:
    - gateway
    - orchestrator
    - router
    - scheduler
    - slack-edge
    - transcripts
  OBJ_transit:
    description: Bodies too large for a call or its answer, such as files
    subjects: $O.transit.>
    keepDays: 0.007
    writers:
    - gateway
    - router
    - scheduler
    - slack-edge
    - transcripts
    readers:
    - gateway
    - router
    - scheduler
    - slack-edge
    - transcripts
components:
  messages:
    event.message:
      payload:
        $ref: '#/components/schemas/Said'
    event.edit:
      payload:
        $ref: '#/components/schemas/Edited'
    event.delete:
      payload:
        $ref: '#/components/schemas/Deleted'
    event.click:
      payload:
        $ref: '#/components/schemas/Clicked'
    event.errand:
      payload:
        $ref: '#/components/schemas/Errand'
    event.aside:
      payload:
        $ref: '#/components/schemas/Aside'
    event.held:
      payload:
        $ref: '#/components/schemas/Held'
    event.progressed:
      payload:
        $ref: '#/components/schemas/Progressed'
    event.acted:
      payload:
        $ref: '#/components/schemas/Acted'
    event.heartbeat:
      payload:
        $ref: '#/components/schemas/Heartbeat'
    event.turn_ended:
      payload:
        $ref: '#/components/schemas/TurnEnded'
    event.approval_wanted:
      payload:
        $ref: '#/components/schemas/ApprovalWanted'
    event.worker_offered:
      payload:
        $ref: '#/components/schemas/WorkerOffered'
    event.worker_exited:
      payload:
        $ref: '#/components/schemas/WorkerExited'
    event.no_room:
      payload:
        $ref: '#/components/schemas/NoRoom'
    event.cut_off:
      payload:
        $ref: '#/components/schemas/CutOff'
    event.room_needed:
      payload:
        $ref: '#/components/schemas/RoomNeeded'
    event.triggered:
      payload:
        $ref: '#/components/schemas/Triggered'
    event.retire:
      payload:
        $ref: '#/components/schemas/Retire'
    event.granted:
      payload:
        $ref: '#/components/schemas/Granted'
    event.tick:
      payload:
        $ref: '#/components/schemas/Tick'
    inbox.entry:
      payload:
        $ref: '#/components/schemas/Entry'
    outbox.notice:
      payload:
        $ref: '#/components/schemas/Notice'
    outbox.whisper:
      payload:
        $ref: '#/components/schemas/Whisper'
    outbox.card:
      payload:
        $ref: '#/components/schemas/Card'
    outbox.checklist:
      payload:
        $ref: '#/components/schemas/Checklist'
    outbox.anchor:
      payload:
        $ref: '#/components/schemas/Anchor'
    audit.spawned:
      payload:
        $ref: '#/components/schemas/Spawned'
    audit.released:
      payload:
        $ref: '#/components/schemas/Released'
    audit.posted:
      payload:
        $ref: '#/components/schemas/Posted'
    audit.denied:
      payload:
        $ref: '#/components/schemas/Denied'
    audit.decided:
      payload:
        $ref: '#/components/schemas/Decided'
    audit.turned_away:
      payload:
        $ref: '#/components/schemas/TurnedAway'
    audit.outbound:
      payload:
        $ref: '#/components/schemas/Outbound'
    audit.spent:
      payload:
        $ref: '#/components/schemas/Spent'
    audit.repo_write:
      payload:
        $ref: '#/components/schemas/RepoWrite'
    audit.run_ended:
      payload:
        $ref: '#/components/schemas/RunEnded'
    audit.link_requested:
      payload:
        $ref: '#/components/schemas/LinkRequested'
    audit.worker_removed:
      payload:
        $ref: '#/components/schemas/WorkerRemoved'
    audit.set_aside:
      payload:
        $ref: '#/components/schemas/SetAside'
    transcript.heard:
      payload:
        $ref: '#/components/schemas/Heard'
    transcript.text:
      payload:
        $ref: '#/components/schemas/Spoke'
    transcript.reasoning:
      payload:
        $ref: '#/components/schemas/Spoke'
    transcript.tool_use:
      payload:
        $ref: '#/components/schemas/ToolUse'
    transcript.tool_output:
      payload:
        $ref: '#/components/schemas/ToolOutput'
    transcript.error:
      payload:
        $ref: '#/components/schemas/Incident'
    transcript.compaction:
      payload:
        $ref: '#/components/schemas/Incident'
    transcript.gap:
      payload:
        $ref: '#/components/schemas/Incident'
    transcript.cost:
      payload:
        $ref: '#/components/schemas/Cost'
    transcript.started:
      payload:
        $ref: '#/components/schemas/Started'
    transcript.ended:
      payload:
        $ref: '#/components/schemas/Ended'
    transcript.removed:
      payload:
        $ref: '#/components/schemas/Removed'
    post.request:
      payload:
        $ref: '#/components/schemas/Post'
    post.answer:
      payload:
        anyOf:
        - $ref: '#/components/schemas/Sent'
        - $ref: '#/components/schemas/Conflict'
    upload.request:
      payload:
        $ref: '#/components/schemas/Upload'
    upload.answer:
      payload:
        anyOf:
        - $ref: '#/components/schemas/Sent'
        - $ref: '#/components/schemas/Conflict'
    update.request:
      payload:
        $ref: '#/components/schemas/Update'
    update.answer:
      payload:
        $ref: '#/components/schemas/Sent'
    react.request:
      payload:
        $ref: '#/components/schemas/React'
    react.answer:
      payload:
        $ref: '#/components/schemas/Sent'
    download.request:
      payload:
        $ref: '#/components/schemas/Download'
    download.answer:
      payload:
        $ref: '#/components/schemas/Attachment'
    read.request:
      payload:
        $ref: '#/components/schemas/Read'
    read.answer:
      payload:
        $ref: '#/components/schemas/History'
    ispublic.request:
      payload:
        $ref: '#/components/schemas/IsPublic'
    ispublic.answer:
      payload:
        type: boolean
    permalink.request:
      payload:
        $ref: '#/components/schemas/Permalink'
    permalink.answer:
      payload:
        type: string
    look.request:
      payload:
        $ref: '#/components/schemas/Look'
    look.answer:
      payload:
        $ref: '#/components/schemas/Sighting'
    recall.request:
      payload:
        $ref: '#/components/schemas/Recall'
    recall.answer:
      payload:
        type: array
        items:
          oneOf:
          - $ref: '#/components/schemas/Heard'
          - $ref: '#/components/schemas/Spoke'
          - $ref: '#/components/schemas/ToolUse'
          - $ref: '#/components/schemas/ToolOutput'
          - $ref: '#/components/schemas/Incident'
          - $ref: '#/components/schemas/Cost'
          - $ref: '#/components/schemas/Started'
          - $ref: '#/components/schemas/Ended'
          - $ref: '#/components/schemas/Removed'
  schemas:
    Acted:
      description: The agent used one of its tools.
      properties:
        v:
          default: 1
          title: V
          type: integer
        generation:
          title: Generation
          type: integer
        kind:
          const: acted
          default: acted
          title: Kind
          type: string
        read:
          $ref: '#/components/schemas/Bookmark'
          default:
            number: 0
            position: 0
        final:
          default: false
          title: Final
          type: boolean
        spoke:
          default: false
          title: Spoke
          type: boolean
        finishing:
          default: false
          title: Finishing
          type: boolean
      required:
      - generation
      title: Acted
      type: object
    Anchor:
      description: Post this at the channel's top level, and give the errand to the thread beneath it.
      properties:
        v:
          default: 1
          title: V
          type: integer
        kind:
          const: anchor
          default: anchor
          title: Kind
          type: string
        key:
          title: Key
          type: string
        markdown:
          title: Markdown
          type: string
        errand:
          $ref: '#/components/schemas/Errand'
      required:
      - key
      - markdown
      - errand
      title: Anchor
      type: object
    ApprovalWanted:
      properties:
        v:
          default: 1
          title: V
          type: integer
        generation:
          title: Generation
          type: integer
        kind:
          const: approval_wanted
          default: approval_wanted
          title: Kind
          type: string
        question:
          $ref: '#/components/schemas/Question'
      required:
      - generation
      - question
      title: ApprovalWanted
      type: object
    Aside:
      description: Information that needs no reply, such as a peer's message. It never starts a session.
      properties:
        v:
          default: 1
          title: V
          type: integer
        kind:
          const: aside
          default: aside
          title: Kind
          type: string
        note:
          $ref: '#/components/schemas/Note'
        wakes:
          default: false
          title: Wakes
          type: boolean
      required:
      - note
      title: Aside
      type: object
    Attachment:
      properties:
        name:
          title: Name
          type: string
        content:
          format: base64url
          title: Content
          type: string
      required:
      - name
      - content
      title: Attachment
      type: object
    Author:
      properties:
        id:
          title: Id
          type: string
        name:
          title: Name
          type: string
        kind:
          enum:
          - member
          - guest
          - external
          - bot
          - self
          - unknown
          title: Kind
          type: string
        tz:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Tz
      required:
      - id
      - name
      - kind
      title: Author
      type: object
    Bookmark:
      description: 'How far an inbox has been read: the entry''s number in its thread, and its stream
        position.'
      properties:
        number:
          default: 0
          title: Number
          type: integer
        position:
          default: 0
          title: Position
          type: integer
      title: Bookmark
      type: object
    Button:
      properties:
        action_id:
          title: Action Id
          type: string
        value:
          title: Value
          type: string
        label:
          title: Label
          type: string
        style:
          anyOf:
          - enum:
            - primary
            - danger
            type: string
          - type: 'null'
          default: null
          title: Style
      required:
      - action_id
      - value
      - label
      title: Button
      type: object
    Card:
      description: A second card with the same key redraws the first.
      properties:
        v:
          default: 1
          title: V
          type: integer
        kind:
          const: card
          default: card
          title: Kind
          type: string
        key:
          title: Key
          type: string
        title:
          title: Title
          type: string
        detail:
          default: ''
          title: Detail
          type: string
        buttons:
          default: []
          items:
            $ref: '#/components/schemas/Button'
          title: Buttons
          type: array
        footer:
          default: ''
          title: Footer
          type: string
        redraw:
          default: false
          title: Redraw
          type: boolean
      required:
      - key
      - title
      title: Card
      type: object
    Check:
      properties:
        id:
          title: Id
          type: integer
        name:
          title: Name
          type: string
        state:
          enum:
          - running
          - passed
          - failed
          title: State
          type: string
        url:
          default: ''
          title: Url
          type: string
      required:
      - id
      - name
      - state
      title: Check
      type: object
    Checklist:
      description: The agent's task list.
      properties:
        v:
          default: 1
          title: V
          type: integer
        kind:
          const: checklist
          default: checklist
          title: Kind
          type: string
        key:
          title: Key
          type: string
        tasks:
          items:
            $ref: '#/components/schemas/Task'
          title: Tasks
          type: array
        finished:
          default: false
          title: Finished
          type: boolean
        redraw:
          default: false
          title: Redraw
          type: boolean
      required:
      - key
      - tasks
      title: Checklist
      type: object
    Choice:
      description: One way of saying yes. A yes that reaches beyond `once` grants the question's subject.
      properties:
        label:
          title: Label
          type: string
        reach:
          default: once
          enum:
          - once
          - thread
          - channel
          - everywhere
          title: Reach
          type: string
      required:
      - label
      title: Choice
      type: object
    Ci:
      description: Where the checks of one commit stand.
      properties:
        sha:
          title: Sha
          type: string
        failed:
          default: []
          items:
            $ref: '#/components/schemas/Check'
          title: Failed
          type: array
        passed:
          default: 0
          title: Passed
          type: integer
        running:
          default: 0
          title: Running
          type: integer
        newest:
          default: 0
          title: Newest
          type: integer
      required:
      - sha
      title: Ci
      type: object
    Clicked:
      properties:
        v:
          default: 1
          title: V
          type: integer
        kind:
          const: click
          default: click
          title: Kind
          type: string
        ts:
          pattern: ^[0-9]{1,10}\.[0-9]{1,6}$
          title: Ts
          type: string
        author:
          $ref: '#/components/schemas/Author'
        message_ts:
          pattern: ^[0-9]{1,10}\.[0-9]{1,6}$
          title: Message Ts
          type: string
        action_id:
          title: Action Id
          type: string
        label:
          default: ''
          title: Label
          type: string
        value:
          default: ''
          title: Value
          type: string
      required:
      - ts
      - author
      - message_ts
      - action_id
      title: Clicked
      type: object
    Configure:
      description: Go on with this model and this mode.
      properties:
        v:
          default: 1
          title: V
          type: integer
        kind:
          const: configure
          default: configure
          title: Kind
          type: string
        model:
          title: Model
          type: string
        permission_mode:
          enum:
          - auto
          - ask
          - plan
          title: Permission Mode
          type: string
      required:
      - model
      - permission_mode
      title: Configure
      type: object
    Conflict:
      description: Nothing was posted, because the sender has not seen these.
      properties:
        unseen:
          items:
            oneOf:
            - $ref: '#/components/schemas/Said'
            - $ref: '#/components/schemas/Edited'
            - $ref: '#/components/schemas/Deleted'
            - $ref: '#/components/schemas/Clicked'
            - $ref: '#/components/schemas/Note'
          title: Unseen
          type: array
        newest_ts:
          pattern: ^[0-9]{1,10}\.[0-9]{1,6}$
          title: Newest Ts
          type: string
      required:
      - unseen
      - newest_ts
      title: Conflict
      type: object
    Control:
      description: '`stop` ends the turn and its background tasks, and drops whatever came before it unread.'
      properties:
        v:
          default: 1
          title: V
          type: integer
        kind:
          const: control
          default: control
          title: Kind
          type: string
        action:
          enum:
          - stop
          - compact
          title: Action
          type: string
      required:
      - action
      title: Control
      type: object
    Cost:
      description: One model request, as the proxy metered it.
      properties:
        v:
          default: 1
          title: V
          type: integer
        id:
          title: Id
          type: string
        at:
          title: At
          type: number
        seq:
          default: 0
          title: Seq
          type: integer
        turn:
          default: 0
          title: Turn
          type: integer
        text:
          default: ''
          title: Text
          type: string
        agent:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Agent
        parts:
          default: 0
          title: Parts
          type: integer
        kind:
          const: cost
          default: cost
          title: Kind
          type: string
        model:
          title: Model
          type: string
        usage:
          $ref: '#/components/schemas/Usage'
        turn_usage:
          $ref: '#/components/schemas/Usage'
          default:
            requests: 0
            usd: 0.0
            input_tokens: 0
            output_tokens: 0
            cache_read_tokens: 0
            cache_write_tokens: 0
        asker:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Asker
      required:
      - id
      - at
      - model
      - usage
      title: Cost
      type: object
    CutOff:
      description: The worker's gateway is down, so it cannot be heard.
      properties:
        v:
          default: 1
          title: V
          type: integer
        generation:
          title: Generation
          type: integer
        kind:
          const: cut_off
          default: cut_off
          title: Kind
          type: string
      required:
      - generation
      title: CutOff
      type: object
    Decided:
      properties:
        v:
          default: 1
          title: V
          type: integer
        asker:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Asker
        kind:
          const: decided
          default: decided
          title: Kind
          type: string
        subject:
          title: Subject
          type: string
        title:
          title: Title
          type: string
        outcome:
          enum:
          - approved
          - denied
          - expired
          - withdrawn
          title: Outcome
          type: string
        by:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: By
        reach:
          anyOf:
          - enum:
            - once
            - thread
            - channel
            - everywhere
            type: string
          - type: 'null'
          default: null
          title: Reach
      required:
      - subject
      - title
      - outcome
      title: Decided
      type: object
    Deleted:
      properties:
        v:
          default: 1
          title: V
          type: integer
        kind:
          const: delete
          default: delete
          title: Kind
          type: string
        ts:
          pattern: ^[0-9]{1,10}\.[0-9]{1,6}$
          title: Ts
          type: string
        message_ts:
          pattern: ^[0-9]{1,10}\.[0-9]{1,6}$
          title: Message Ts
          type: string
        author:
          anyOf:
          - $ref: '#/components/schemas/Author'
          - type: 'null'
        previous_text:
          title: Previous Text
          type: string
      required:
      - ts
      - message_ts
      - author
      - previous_text
      title: Deleted
      type: object
    Denied:
      description: Auto mode blocked a tool call.
      properties:
        v:
          default: 1
          title: V
          type: integer
        asker:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Asker
        kind:
          const: denied
          default: denied
          title: Kind
          type: string
        tool:
          title: Tool
          type: string
        reason:
          title: Reason
          type: string
      required:
      - tool
      - reason
      title: Denied
      type: object
    Download:
      properties:
        v:
          default: 1
          title: V
          type: integer
        file:
          pattern: ^F[A-Z0-9]{2,30}$
          title: File
          type: string
        max_bytes:
          title: Max Bytes
          type: integer
      required:
      - file
      - max_bytes
      title: Download
      type: object
    Edited:
      properties:
        v:
          default: 1
          title: V
          type: integer
        kind:
          const: edit
          default: edit
          title: Kind
          type: string
        ts:
          pattern: ^[0-9]{1,10}\.[0-9]{1,6}$
          title: Ts
          type: string
        message:
          $ref: '#/components/schemas/Said'
        previous_text:
          title: Previous Text
          type: string
        added_mention:
          default: false
          title: Added Mention
          type: boolean
      required:
      - ts
      - message
      - previous_text
      title: Edited
      type: object
    Ended:
      description: Its text is the reason.
      properties:
        v:
          default: 1
          title: V
          type: integer
        id:
          title: Id
          type: string
        at:
          title: At
          type: number
        seq:
          default: 0
          title: Seq
          type: integer
        turn:
          default: 0
          title: Turn
          type: integer
        text:
          default: ''
          title: Text
          type: string
        agent:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Agent
        parts:
          default: 0
          title: Parts
          type: integer
        kind:
          const: ended
          default: ended
          title: Kind
          type: string
        generation:
          title: Generation
          type: integer
      required:
      - id
      - at
      - generation
      title: Ended
      type: object
    Entry:
      properties:
        v:
          default: 1
          title: V
          type: integer
        kind:
          const: entry
          default: entry
          title: Kind
          type: string
        number:
          default: 0
          title: Number
          type: integer
        ask:
          title: Ask
          type: boolean
        item:
          oneOf:
          - $ref: '#/components/schemas/Said'
          - $ref: '#/components/schemas/Edited'
          - $ref: '#/components/schemas/Deleted'
          - $ref: '#/components/schemas/Clicked'
          - $ref: '#/components/schemas/Note'
          - $ref: '#/components/schemas/Configure'
          - $ref: '#/components/schemas/Control'
          title: Item
        run:
          anyOf:
          - $ref: '#/components/schemas/Run'
          - type: 'null'
          default: null
        asker:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Asker
      required:
      - ask
      - item
      title: Entry
      type: object
    Errand:
      description: 'Work that nobody in the thread asked for just now: a wake, a handover or news from
        GitHub.

        It starts a session if there is none. At a channel''s top level it is the router''s to judge.'
      properties:
        v:
          default: 1
          title: V
          type: integer
        kind:
          const: errand
          default: errand
          title: Kind
          type: string
        note:
          $ref: '#/components/schemas/Note'
        asker:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Asker
        run:
          anyOf:
          - $ref: '#/components/schemas/Run'
          - type: 'null'
          default: null
        forked_from:
          anyOf:
          - pattern: ^[0-9]{1,10}\.[0-9]{1,6}$
            type: string
          - type: 'null'
          default: null
          title: Forked From
        anchored:
          default: false
          title: Anchored
          type: boolean
        settings:
          anyOf:
          - $ref: '#/components/schemas/Configure'
          - type: 'null'
          default: null
      required:
      - note
      title: Errand
      type: object
    Failure:
      properties:
        cause:
          enum:
          - credential
          - billing
          - rate_limit
          - overloaded
          - unknown_model
          - stall
          - overflow
          - poisoned
          - other
          title: Cause
          type: string
        detail:
          default: ''
          maxLength: 500
          title: Detail
          type: string
        resets_at:
          anyOf:
          - exclusiveMaximum: 4294967296
            minimum: 0
            type: integer
          - type: 'null'
          default: null
          title: Resets At
      required:
      - cause
      title: Failure
      type: object
    File:
      properties:
        id:
          title: Id
          type: string
        name:
          title: Name
          type: string
        mimetype:
          default: ''
          title: Mimetype
          type: string
        size:
          default: 0
          title: Size
          type: integer
      required:
      - id
      - name
      title: File
      type: object
    Forward:
      description: Another message, quoted inside this one. Its words are not the sender's.
      properties:
        author:
          title: Author
          type: string
        text:
          title: Text
          type: string
        url:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Url
        files:
          default: []
          items:
            $ref: '#/components/schemas/File'
          title: Files
          type: array
      required:
      - author
      - text
      title: Forward
      type: object
    Granted:
      description: An approver's yes in another thread also answers one of this thread's open cards.
      properties:
        v:
          default: 1
          title: V
          type: integer
        kind:
          const: granted
          default: granted
          title: Kind
          type: string
        card:
          title: Card
          type: string
        choice:
          $ref: '#/components/schemas/Choice'
        by:
          title: By
          type: string
      required:
      - card
      - choice
      - by
      title: Granted
      type: object
    Heard:
      description: Something that the session was given to read.
      properties:
        v:
          default: 1
          title: V
          type: integer
        id:
          title: Id
          type: string
        at:
          title: At
          type: number
        seq:
          default: 0
          title: Seq
          type: integer
        turn:
          default: 0
          title: Turn
          type: integer
        text:
          default: ''
          title: Text
          type: string
        agent:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Agent
        parts:
          default: 0
          title: Parts
          type: integer
        kind:
          const: heard
          default: heard
          title: Kind
          type: string
        form:
          title: Form
          type: string
        author_id:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Author Id
        author_name:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Author Name
        ask:
          default: false
          title: Ask
          type: boolean
        opens_turn:
          default: false
          title: Opens Turn
          type: boolean
      required:
      - id
      - at
      - form
      title: Heard
      type: object
    Heartbeat:
      properties:
        v:
          default: 1
          title: V
          type: integer
        generation:
          title: Generation
          type: integer
        kind:
          const: heartbeat
          default: heartbeat
          title: Kind
          type: string
      required:
      - generation
      title: Heartbeat
      type: object
    Held:
      description: Keep the session from being reaped until then. A time in the past lets go.
      properties:
        v:
          default: 1
          title: V
          type: integer
        kind:
          const: held
          default: held
          title: Kind
          type: string
        name:
          title: Name
          type: string
        until:
          title: Until
          type: number
      required:
      - name
      - until
      title: Held
      type: object
    History:
      description: Messages read back from Slack, oldest first.
      properties:
        messages:
          default: []
          items:
            $ref: '#/components/schemas/Said'
          title: Messages
          type: array
        omitted:
          default: 0
          title: Omitted
          type: integer
        incomplete:
          default: false
          title: Incomplete
          type: boolean
      title: History
      type: object
    Incident:
      description: A `gap` says that something in the SDK's files could not be recorded.
      properties:
        v:
          default: 1
          title: V
          type: integer
        id:
          title: Id
          type: string
        at:
          title: At
          type: number
        seq:
          default: 0
          title: Seq
          type: integer
        turn:
          default: 0
          title: Turn
          type: integer
        text:
          default: ''
          title: Text
          type: string
        agent:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Agent
        parts:
          default: 0
          title: Parts
          type: integer
        kind:
          enum:
          - error
          - compaction
          - gap
          title: Kind
          type: string
      required:
      - id
      - at
      - kind
      title: Incident
      type: object
    IsPublic:
      description: Whether a channel is public and the bot has joined it.
      properties:
        v:
          default: 1
          title: V
          type: integer
        place:
          $ref: '#/components/schemas/Place'
      required:
      - place
      title: IsPublic
      type: object
    LinkRequested:
      description: The asker wants a private link to the thread's transcript.
      properties:
        v:
          default: 1
          title: V
          type: integer
        asker:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Asker
        kind:
          const: link_requested
          default: link_requested
          title: Kind
          type: string
      title: LinkRequested
      type: object
    Look:
      description: The gateway answers, leaving out the remarks that have been `seen`.
      properties:
        v:
          default: 1
          title: V
          type: integer
        channel:
          pattern: ^[CGD][A-Z0-9]{2,30}$
          title: Channel
          type: string
        repo:
          title: Repo
          type: string
        number:
          anyOf:
          - type: integer
          - type: 'null'
          title: Number
        seen:
          default: []
          items:
            type: string
          title: Seen
          type: array
        with_access:
          default: true
          title: With Access
          type: boolean
      required:
      - channel
      - repo
      - number
      title: Look
      type: object
    NoRoom:
      properties:
        v:
          default: 1
          title: V
          type: integer
        generation:
          title: Generation
          type: integer
        kind:
          const: no_room
          default: no_room
          title: Kind
          type: string
        out_of_order:
          default: false
          title: Out Of Order
          type: boolean
      required:
      - generation
      title: NoRoom
      type: object
    Note:
      description: Something for a session to read that was not said in its thread.
      properties:
        v:
          default: 1
          title: V
          type: integer
        kind:
          const: note
          default: note
          title: Kind
          type: string
        source:
          default: host
          enum:
          - host
          - wake
          - handover
          - peer
          - github
          title: Source
          type: string
        text:
          title: Text
          type: string
        facts:
          additionalProperties:
            type: string
          title: Facts
          type: object
        files:
          default: []
          items:
            $ref: '#/components/schemas/File'
          title: Files
          type: array
      required:
      - text
      title: Note
      type: object
    Notice:
      properties:
        v:
          default: 1
          title: V
          type: integer
        kind:
          const: notice
          default: notice
          title: Kind
          type: string
        key:
          title: Key
          type: string
        markdown:
          title: Markdown
          type: string
        replaces:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Replaces
        vital:
          default: false
          title: Vital
          type: boolean
      required:
      - key
      - markdown
      title: Notice
      type: object
    Outbound:
      description: A worker tried to reach a host.
      properties:
        v:
          default: 1
          title: V
          type: integer
        asker:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Asker
        kind:
          const: outbound
          default: outbound
          title: Kind
          type: string
        host:
          title: Host
          type: string
        port:
          title: Port
          type: integer
        allowed:
          title: Allowed
          type: boolean
        reason:
          default: ''
          title: Reason
          type: string
      required:
      - host
      - port
      - allowed
      title: Outbound
      type: object
    Permalink:
      properties:
        v:
          default: 1
          title: V
          type: integer
        place:
          $ref: '#/components/schemas/Place'
      required:
      - place
      title: Permalink
      type: object
    Place:
      description: 'Where a conversation happens: a thread, or with no `thread` the channel''s top level.'
      properties:
        channel:
          pattern: ^[CGD][A-Z0-9]{2,30}$
          title: Channel
          type: string
        thread:
          anyOf:
          - pattern: ^[0-9]{1,10}\.[0-9]{1,6}$
            type: string
          - type: 'null'
          default: null
          title: Thread
      required:
      - channel
      title: Place
      type: object
    Post:
      properties:
        v:
          default: 1
          title: V
          type: integer
        place:
          $ref: '#/components/schemas/Place'
        key:
          title: Key
          type: string
        sender:
          $ref: '#/components/schemas/Sender'
        last_seen_ts:
          pattern: ^[0-9]{1,10}\.[0-9]{1,6}$
          title: Last Seen Ts
          type: string
        markdown:
          title: Markdown
          type: string
        blocks:
          anyOf:
          - items:
              additionalProperties: true
              type: object
            type: array
          - type: 'null'
          default: null
          title: Blocks
        only_if_begun:
          default: false
          title: Only If Begun
          type: boolean
      required:
      - place
      - key
      - sender
      - last_seen_ts
      - markdown
      title: Post
      type: object
    Posted:
      properties:
        v:
          default: 1
          title: V
          type: integer
        asker:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Asker
        kind:
          const: posted
          default: posted
          title: Kind
          type: string
        tool:
          title: Tool
          type: string
        ts:
          anyOf:
          - pattern: ^[0-9]{1,10}\.[0-9]{1,6}$
            type: string
          - type: 'null'
          default: null
          title: Ts
      required:
      - tool
      title: Posted
      type: object
    Progress:
      description: What the agent is doing. A worker sends it when it changes, every few seconds at most.
      properties:
        doing:
          default: ''
          maxLength: 80
          title: Doing
          type: string
        tasks:
          default: []
          items:
            $ref: '#/components/schemas/Task'
          maxItems: 30
          title: Tasks
          type: array
      title: Progress
      type: object
    Progressed:
      properties:
        v:
          default: 1
          title: V
          type: integer
        generation:
          title: Generation
          type: integer
        kind:
          const: progressed
          default: progressed
          title: Kind
          type: string
        progress:
          $ref: '#/components/schemas/Progress'
      required:
      - generation
      - progress
      title: Progressed
      type: object
    Question:
      properties:
        subject:
          title: Subject
          type: string
        title:
          title: Title
          type: string
        detail:
          default: ''
          title: Detail
          type: string
        choices:
          default:
          - label: Approve
            reach: once
          items:
            $ref: '#/components/schemas/Choice'
          title: Choices
          type: array
        grants:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Grants
        note:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Note
        seconds:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Seconds
        halts:
          default: false
          title: Halts
          type: boolean
      required:
      - subject
      - title
      title: Question
      type: object
    React:
      properties:
        v:
          default: 1
          title: V
          type: integer
        place:
          $ref: '#/components/schemas/Place'
        ts:
          pattern: ^[0-9]{1,10}\.[0-9]{1,6}$
          title: Ts
          type: string
        emoji:
          title: Emoji
          type: string
      required:
      - place
      - ts
      - emoji
      title: React
      type: object
    Read:
      description: The newest `limit` messages of a place, after a thread's root.
      properties:
        v:
          default: 1
          title: V
          type: integer
        place:
          $ref: '#/components/schemas/Place'
        limit:
          title: Limit
          type: integer
        before:
          anyOf:
          - pattern: ^[0-9]{1,10}\.[0-9]{1,6}$
            type: string
          - type: 'null'
          default: null
          title: Before
        patience_seconds:
          title: Patience Seconds
          type: number
      required:
      - place
      - limit
      - patience_seconds
      title: Read
      type: object
    Recall:
      description: The last `limit` entries of a transcript, oldest first.
      properties:
        v:
          default: 1
          title: V
          type: integer
        place:
          $ref: '#/components/schemas/Place'
        limit:
          title: Limit
          type: integer
        before_seq:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Before Seq
      required:
      - place
      - limit
      title: Recall
      type: object
    Released:
      properties:
        v:
          default: 1
          title: V
          type: integer
        asker:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Asker
        kind:
          const: released
          default: released
          title: Kind
          type: string
        generation:
          title: Generation
          type: integer
        reason:
          title: Reason
          type: string
      required:
      - generation
      - reason
      title: Released
      type: object
    Remark:
      description: A comment or a review, by anyone but the bot.
      properties:
        id:
          title: Id
          type: string
        author:
          title: Author
          type: string
        action:
          title: Action
          type: string
        text:
          default: ''
          title: Text
          type: string
        url:
          default: ''
          title: Url
          type: string
        by_writer:
          default: false
          title: By Writer
          type: boolean
      required:
      - id
      - author
      - action
      title: Remark
      type: object
    Removed:
      description: Its text is the end of the worker's log.
      properties:
        v:
          default: 1
          title: V
          type: integer
        id:
          title: Id
          type: string
        at:
          title: At
          type: number
        seq:
          default: 0
          title: Seq
          type: integer
        turn:
          default: 0
          title: Turn
          type: integer
        text:
          default: ''
          title: Text
          type: string
        agent:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Agent
        parts:
          default: 0
          title: Parts
          type: integer
        kind:
          const: removed
          default: removed
          title: Kind
          type: string
        worker:
          title: Worker
          type: string
      required:
      - id
      - at
      - worker
      title: Removed
      type: object
    RepoWrite:
      description: A worker tried to change something at GitHub.
      properties:
        v:
          default: 1
          title: V
          type: integer
        asker:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Asker
        kind:
          const: repo_write
          default: repo_write
          title: Kind
          type: string
        repo:
          title: Repo
          type: string
        action:
          title: Action
          type: string
        allowed:
          title: Allowed
          type: boolean
        reason:
          default: ''
          title: Reason
          type: string
      required:
      - repo
      - action
      - allowed
      title: RepoWrite
      type: object
    Retire:
      description: 'An operator wants the session gone: now, or once it has nothing in hand.'
      properties:
        v:
          default: 1
          title: V
          type: integer
        generation:
          title: Generation
          type: integer
        kind:
          const: retire
          default: retire
          title: Kind
          type: string
        when:
          enum:
          - now
          - idle
          title: When
          type: string
      required:
      - generation
      - when
      title: Retire
      type: object
    RoomNeeded:
      description: Another thread is waiting for this session's place.
      properties:
        v:
          default: 1
          title: V
          type: integer
        generation:
          title: Generation
          type: integer
        kind:
          const: room_needed
          default: room_needed
          title: Kind
          type: string
      required:
      - generation
      title: RoomNeeded
      type: object
    Run:
      description: One firing of a wake, or one delivery of a watch.
      properties:
        wake:
          title: Wake
          type: string
        due:
          title: Due
          type: number
      required:
      - wake
      - due
      title: Run
      type: object
    RunEnded:
      properties:
        v:
          default: 1
          title: V
          type: integer
        asker:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Asker
        kind:
          const: run_ended
          default: run_ended
          title: Kind
          type: string
        run:
          $ref: '#/components/schemas/Run'
        outcome:
          enum:
          - clean
          - spoke
          - failed
          - skipped
          title: Outcome
          type: string
        reason:
          default: ''
          title: Reason
          type: string
      required:
      - run
      - outcome
      title: RunEnded
      type: object
    Said:
      properties:
        v:
          default: 1
          title: V
          type: integer
        kind:
          const: message
          default: message
          title: Kind
          type: string
        ts:
          pattern: ^[0-9]{1,10}\.[0-9]{1,6}$
          title: Ts
          type: string
        author:
          $ref: '#/components/schemas/Author'
        text:
          title: Text
          type: string
        mentions_bot:
          default: false
          title: Mentions Bot
          type: boolean
        under_bot:
          default: false
          title: Under Bot
          type: boolean
        bot_id:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Bot Id
        files:
          default: []
          items:
            $ref: '#/components/schemas/File'
          title: Files
          type: array
        forwards:
          default: []
          items:
            $ref: '#/components/schemas/Forward'
          title: Forwards
          type: array
      required:
      - ts
      - author
      - text
      title: Said
      type: object
    Sender:
      properties:
        thread:
          $ref: '#/components/schemas/Place'
        run:
          title: Run
          type: string
        model:
          title: Model
          type: string
      required:
      - thread
      - run
      - model
      title: Sender
      type: object
    Sent:
      properties:
        ts:
          anyOf:
          - pattern: ^[0-9]{1,10}\.[0-9]{1,6}$
            type: string
          - type: 'null'
          default: null
          title: Ts
        remark:
          default: ''
          title: Remark
          type: string
      title: Sent
      type: object
    SetAside:
      description: A message that could not be handled. It stays in its stream, at this position.
      properties:
        v:
          default: 1
          title: V
          type: integer
        asker:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Asker
        kind:
          const: set_aside
          default: set_aside
          title: Kind
          type: string
        plane:
          title: Plane
          type: string
        position:
          title: Position
          type: integer
        error:
          title: Error
          type: string
      required:
      - plane
      - position
      - error
      title: SetAside
      type: object
    Sighting:
      properties:
        state:
          enum:
          - open
          - closed
          - merged
          title: State
          type: string
        ci:
          $ref: '#/components/schemas/Ci'
        remarks:
          default: []
          items:
            $ref: '#/components/schemas/Remark'
          title: Remarks
          type: array
      required:
      - state
      - ci
      title: Sighting
      type: object
    Spawned:
      properties:
        v:
          default: 1
          title: V
          type: integer
        asker:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Asker
        kind:
          const: spawned
          default: spawned
          title: Kind
          type: string
        generation:
          title: Generation
          type: integer
        worker:
          title: Worker
          type: string
      required:
      - generation
      - worker
      title: Spawned
      type: object
    Spent:
      description: One model request, as the proxy metered it.
      properties:
        v:
          default: 1
          title: V
          type: integer
        asker:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Asker
        kind:
          const: spent
          default: spent
          title: Kind
          type: string
        model:
          title: Model
          type: string
        usd:
          title: Usd
          type: number
        input_tokens:
          default: 0
          title: Input Tokens
          type: integer
        output_tokens:
          default: 0
          title: Output Tokens
          type: integer
        cache_read_tokens:
          default: 0
          title: Cache Read Tokens
          type: integer
        cache_write_tokens:
          default: 0
          title: Cache Write Tokens
          type: integer
        wake:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Wake
      required:
      - model
      - usd
      title: Spent
      type: object
    Spoke:
      description: The model's own text, which reaches nobody in Slack.
      properties:
        v:
          default: 1
          title: V
          type: integer
        id:
          title: Id
          type: string
        at:
          title: At
          type: number
        seq:
          default: 0
          title: Seq
          type: integer
        turn:
          default: 0
          title: Turn
          type: integer
        text:
          default: ''
          title: Text
          type: string
        agent:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Agent
        parts:
          default: 0
          title: Parts
          type: integer
        kind:
          enum:
          - text
          - reasoning
          title: Kind
          type: string
      required:
      - id
      - at
      - kind
      title: Spoke
      type: object
    Started:
      properties:
        v:
          default: 1
          title: V
          type: integer
        id:
          title: Id
          type: string
        at:
          title: At
          type: number
        seq:
          default: 0
          title: Seq
          type: integer
        turn:
          default: 0
          title: Turn
          type: integer
        text:
          default: ''
          title: Text
          type: string
        agent:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Agent
        parts:
          default: 0
          title: Parts
          type: integer
        kind:
          const: started
          default: started
          title: Kind
          type: string
        generation:
          title: Generation
          type: integer
        worker:
          title: Worker
          type: string
        asker:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Asker
      required:
      - id
      - at
      - generation
      - worker
      title: Started
      type: object
    Task:
      properties:
        text:
          maxLength: 200
          title: Text
          type: string
        status:
          enum:
          - pending
          - in_progress
          - completed
          title: Status
          type: string
      required:
      - text
      - status
      title: Task
      type: object
    Tick:
      description: A deadline of the thread has passed.
      properties:
        v:
          default: 1
          title: V
          type: integer
        kind:
          const: tick
          default: tick
          title: Kind
          type: string
      title: Tick
      type: object
    ToolOutput:
      properties:
        v:
          default: 1
          title: V
          type: integer
        id:
          title: Id
          type: string
        at:
          title: At
          type: number
        seq:
          default: 0
          title: Seq
          type: integer
        turn:
          default: 0
          title: Turn
          type: integer
        text:
          default: ''
          title: Text
          type: string
        agent:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Agent
        parts:
          default: 0
          title: Parts
          type: integer
        kind:
          const: tool_output
          default: tool_output
          title: Kind
          type: string
        call:
          title: Call
          type: string
        outcome:
          enum:
          - ok
          - error
          - denied
          title: Outcome
          type: string
      required:
      - id
      - at
      - call
      - outcome
      title: ToolOutput
      type: object
    ToolUse:
      properties:
        v:
          default: 1
          title: V
          type: integer
        id:
          title: Id
          type: string
        at:
          title: At
          type: number
        seq:
          default: 0
          title: Seq
          type: integer
        turn:
          default: 0
          title: Turn
          type: integer
        text:
          default: ''
          title: Text
          type: string
        agent:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Agent
        parts:
          default: 0
          title: Parts
          type: integer
        kind:
          const: tool_use
          default: tool_use
          title: Kind
          type: string
        call:
          title: Call
          type: string
        tool:
          title: Tool
          type: string
        input:
          additionalProperties:
            type: string
          title: Input
          type: object
      required:
      - id
      - at
      - call
      - tool
      - input
      title: ToolUse
      type: object
    Triggered:
      description: A bot's post matched one of the channel's triggers, within its rate.
      properties:
        v:
          default: 1
          title: V
          type: integer
        kind:
          const: triggered
          default: triggered
          title: Kind
          type: string
        bot:
          title: Bot
          type: string
        post:
          $ref: '#/components/schemas/Said'
        task:
          title: Task
          type: string
      required:
      - bot
      - post
      - task
      title: Triggered
      type: object
    TurnEnded:
      properties:
        v:
          default: 1
          title: V
          type: integer
        generation:
          title: Generation
          type: integer
        kind:
          const: turn_ended
          default: turn_ended
          title: Kind
          type: string
        read:
          $ref: '#/components/schemas/Bookmark'
        answered:
          title: Answered
          type: boolean
        failure:
          anyOf:
          - $ref: '#/components/schemas/Failure'
          - type: 'null'
          default: null
        background:
          default: false
          title: Background
          type: boolean
        progress:
          anyOf:
          - $ref: '#/components/schemas/Progress'
          - type: 'null'
          default: null
      required:
      - generation
      - read
      - answered
      title: TurnEnded
      type: object
    TurnedAway:
      description: A person or a trigger was not allowed to direct the bot, or to approve.
      properties:
        v:
          default: 1
          title: V
          type: integer
        asker:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Asker
        kind:
          const: turned_away
          default: turned_away
          title: Kind
          type: string
        reason:
          title: Reason
          type: string
      required:
      - reason
      title: TurnedAway
      type: object
    Update:
      properties:
        v:
          default: 1
          title: V
          type: integer
        key:
          title: Key
          type: string
        sender:
          $ref: '#/components/schemas/Sender'
        ts:
          pattern: ^[0-9]{1,10}\.[0-9]{1,6}$
          title: Ts
          type: string
        markdown:
          title: Markdown
          type: string
        blocks:
          anyOf:
          - items:
              additionalProperties: true
              type: object
            type: array
          - type: 'null'
          default: null
          title: Blocks
      required:
      - key
      - sender
      - ts
      - markdown
      title: Update
      type: object
    Upload:
      properties:
        v:
          default: 1
          title: V
          type: integer
        place:
          $ref: '#/components/schemas/Place'
        key:
          title: Key
          type: string
        sender:
          $ref: '#/components/schemas/Sender'
        last_seen_ts:
          pattern: ^[0-9]{1,10}\.[0-9]{1,6}$
          title: Last Seen Ts
          type: string
        markdown:
          title: Markdown
          type: string
        attachments:
          items:
            $ref: '#/components/schemas/Attachment'
          title: Attachments
          type: array
      required:
      - place
      - key
      - sender
      - last_seen_ts
      - markdown
      - attachments
      title: Upload
      type: object
    Usage:
      properties:
        requests:
          default: 0
          title: Requests
          type: integer
        usd:
          default: 0
          title: Usd
          type: number
        input_tokens:
          default: 0
          title: Input Tokens
          type: integer
        output_tokens:
          default: 0
          title: Output Tokens
          type: integer
        cache_read_tokens:
          default: 0
          title: Cache Read Tokens
          type: integer
        cache_write_tokens:
          default: 0
          title: Cache Write Tokens
          type: integer
      title: Usage
      type: object
    Whisper:
      description: Shown to one person only.
      properties:
        v:
          default: 1
          title: V
          type: integer
        kind:
          const: whisper
          default: whisper
          title: Kind
          type: string
        user:
          title: User
          type: string
        markdown:
          title: Markdown
          type: string
        in_thread:
          default: true
          title: In Thread
          type: boolean
      required:
      - user
      - markdown
      title: Whisper
      type: object
    WorkerExited:
      properties:
        v:
          default: 1
          title: V
          type: integer
        generation:
          title: Generation
          type: integer
        kind:
          const: worker_exited
          default: worker_exited
          title: Kind
          type: string
        worker:
          title: Worker
          type: string
        restarts:
          anyOf:
          - type: integer
          - type: 'null'
          title: Restarts
      required:
      - generation
      - worker
      - restarts
      title: WorkerExited
      type: object
    WorkerOffered:
      description: A node has a worker for the session. The first offer wins.
      properties:
        v:
          default: 1
          title: V
          type: integer
        generation:
          title: Generation
          type: integer
        kind:
          const: worker_offered
          default: worker_offered
          title: Kind
          type: string
        worker:
          title: Worker
          type: string
      required:
      - generation
      - worker
      title: WorkerOffered
      type: object
    WorkerRemoved:
      properties:
        v:
          default: 1
          title: V
          type: integer
        asker:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Asker
        kind:
          const: worker_removed
          default: worker_removed
          title: Kind
          type: string
        worker:
          title: Worker
          type: string
        log_tail:
          title: Log Tail
          type: string
      required:
      - worker
      - log_tail
      title: WorkerRemoved
      type: object
