"""Generates the keys of a key pair, as Nova itself did until API version 2.92."""

import uuid
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives import serialization as forms
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.x509.oid import ExtendedKeyUsageOID

# Windows maps a client's certificate to an account by this "user principal name".
_PRINCIPAL_NAME = x509.ObjectIdentifier("1.3.6.1.4.1.311.20.2.3")
_DER_UTF8_TAG = 0x0C


def generate_keys(key_type: str | None) -> tuple[str, str]:
    """Return a new public and private RSA key. For `x509`, the public one is a certificate."""
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    if key_type == "x509":
        public = _client_certificate(key).public_bytes(forms.Encoding.PEM)
    else:
        public = key.public_key().public_bytes(forms.Encoding.OpenSSH, forms.PublicFormat.OpenSSH)
    private = key.private_bytes(
        forms.Encoding.PEM, forms.PrivateFormat.TraditionalOpenSSL, forms.NoEncryption()
    )
    return public.decode(), private.decode()


def _client_certificate(key: rsa.RSAPrivateKey) -> x509.Certificate:
    """Return a self-signed certificate, good for ten years, for logging in over WinRM."""
    login, now = uuid.uuid4().hex, datetime.now(UTC)
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, login)])
    principal = f"{login}@localhost".encode()
    other_name = x509.OtherName(_PRINCIPAL_NAME, bytes([_DER_UTF8_TAG, len(principal)]) + principal)
    return (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(subject)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))  # The guest's clock may be behind.
        .not_valid_after(now + timedelta(days=3650))
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.CLIENT_AUTH]), False)
        .add_extension(x509.SubjectAlternativeName([other_name]), False)
        .sign(key, hashes.SHA256())
    )
