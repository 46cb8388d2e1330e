"""Certificates made with openssl."""

import subprocess
from pathlib import Path


def certificate(folder: Path, name: str, subject: str = "", issuer: Path | None = None, host: str = "") -> Path:
    """Writes NAME.crt, which it returns, and NAME.key. With no issuer it is its own authority."""
    path = folder / f"{name}.crt"
    argv = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "1"]
    argv += ["-subj", subject or f"/CN={name}", "-out", str(path), "-keyout", str(key_of(path))]
    argv += ["-CA", str(issuer), "-CAkey", str(key_of(issuer))] if issuer else []
    argv += ["-addext", f"subjectAltName=DNS:{host}"] if host else []
    subprocess.run(argv, check=True, capture_output=True)
    return path


def key_of(path: Path) -> Path:
    return path.with_suffix(".key")
