"""All outbound HTTP and mail: the sender, signatures, credentials, the proxy and the address guard."""
