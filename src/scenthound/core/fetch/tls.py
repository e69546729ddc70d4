"""Which certificates and ciphers the client accepts."""

import os
import ssl
import sys
from pathlib import Path

# Where Debian, Red Hat, SUSE and Alpine keep the authorities that their administrators trust.
_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)
_UNKNOWN_ISSUER = (20, 21)  # OpenSSL's UNABLE_TO_GET_ISSUER_CERT_LOCALLY, UNABLE_TO_VERIFY_LEAF_SIGNATURE


def client_context() -> ssl.SSLContext:
    context = _trusting_context()
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # Python 3.13 refuses chains that browsers accept
    context.set_ciphers("DEFAULT")  # as curl does; Python's list lacks RSA key exchange and SHA-1 MACs
    context.set_alpn_protocols(["http/1.1"])
    return context


def _trusting_context() -> ssl.SSLContext:
    """Trust the authorities of SSL_CERT_FILE or SSL_CERT_DIR if one is set, and otherwise the system's."""
    if os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR"):
        return ssl.create_default_context()
    if sys.platform in ("darwin", "win32"):
        import truststore

        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # Here truststore would read the bundle again for each connection. OpenSSL's own default is not
    # enough, since that of conda's Python lies inside the environment.
    context, loaded = ssl.create_default_context(), ssl.get_default_verify_paths().cafile
    bundle = next((path for path in map(Path, _BUNDLES) if path.is_file()), None)
    if bundle and not (loaded and bundle.samefile(loaded)):
        context.load_verify_locations(bundle)
    return context


def describe(error: Exception) -> str:
    """Say why a certificate was refused, and whose fault that is."""
    if getattr(error, "verify_code", None) in _UNKNOWN_ISSUER:
        return (
            "the site does not send the intermediate certificate that leads to a trusted authority, which is "
            "the site's fault; if its authority is a private one, name that in SSL_CERT_FILE"
        )
    return getattr(error, "verify_message", "") or ""
