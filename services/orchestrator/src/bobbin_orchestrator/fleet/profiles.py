"""What the config says that a channel's workers are to be like."""

from bobbin_common.config import ChannelConfig, Config
from bobbin_common.config.connections import briefs
from bobbin_common.worker_api import ChannelBrief, Committer, Limits, PluginSource, Profile


def profile_for(channel: str, config: Config) -> Profile:
    keys, thread = config.channel(channel), config.thread
    return Profile(
        channel=_brief(channel, keys, config),
        model=thread.model,
        permission_mode=keys.permission_mode,
        limited_models=keys.allowed_models is not None,
        limits=Limits(memory_mb=thread.memory_mb, cpus=thread.cpus, processes=thread.max_processes),
        heartbeat_seconds=thread.heartbeat_seconds,
        stall_seconds=thread.stall_minutes * 60,
        upload_max_bytes=thread.upload_max_bytes,
        plugins=tuple(PluginSource(**it.model_dump()) for it in keys.plugins),
        skills=keys.skills,
        setup=keys.setup,
        git_identity=Committer(**keys.git_identity.model_dump()),
    )


def _brief(channel: str, keys: ChannelConfig, config: Config) -> ChannelBrief:
    egress, hosts = (keys.egress, ()) if isinstance(keys.egress, str) else ("ask", keys.egress)
    return ChannelBrief(
        id=channel,
        name=keys.name or channel,
        egress=egress,
        hosts=hosts,
        repos=keys.repos,
        allowed_repos=keys.allowed_repos,
        connections=briefs(keys, config.connections),
        knowledge=keys.knowledge,
        persona_name=keys.persona.name,
        soul=config.soul(keys),
    )
