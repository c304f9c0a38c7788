"""The smallest package that pip takes, and the smallest that npm does."""

import io
import json
import tarfile
import zipfile

PACKAGE = {"name": "spool", "version": "1.0.0"}


def wheel():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        metadata = "Metadata-Version: 2.1\nName: spool\nVersion: 1.0\n"
        archive.writestr("spool-1.0.dist-info/METADATA", metadata)
        archive.writestr("spool-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
    return buffer.getvalue()


def tarball():
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        manifest, entry = json.dumps(PACKAGE).encode(), tarfile.TarInfo("package/package.json")
        entry.size = len(manifest)
        archive.addfile(entry, io.BytesIO(manifest))
    return buffer.getvalue()
