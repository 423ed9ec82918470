# One line on each property, by type and dotted path.
OS::Barbican::CertificateContainer:
  certificate_ref: The secret that holds the certificate.
  intermediates_ref: The secret that holds the chain of intermediate certificates.
  name: What the cloud calls the container.
  private_key_passphrase_ref: The secret that holds the private key's passphrase.
  private_key_ref: The secret that holds the private key.
OS::Barbican::Secret:
  algorithm: A note of the algorithm that the secret is for, such as aes.
  bit_length: A note of the key's length in bits.
  expiration: The time, in ISO 8601, after which the secret can no longer be read.
  mode: A note of the cipher's mode, such as cbc.
  name: What the cloud calls the secret.
  payload: The secret itself. Pass it in through a hidden parameter.
  payload_content_encoding: Set it to base64 for a payload that is binary.
  payload_content_type: Whether the payload is text or binary, as a MIME type.
  secret_type: What sort of secret it is, such as a passphrase or a certificate.
