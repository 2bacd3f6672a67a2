"""All outbound HTTP: the sender, signatures and the address guard."""
