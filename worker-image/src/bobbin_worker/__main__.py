import sys

from bobbin_common.importing import import_with, lasting, leave_out

leave_out("opentelemetry")  # The SDK would load it to look for a trace, and a worker has none.
with lasting():
    from bobbin_common.claude.loading import load_sdk

    load_sdk()
    # structlog loads terminal dressing if it can, and does without otherwise.
    worker = import_with({"rich": None}, "bobbin_worker.main")
sys.exit(worker.main())
