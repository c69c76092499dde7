"""What the adaptive policy has learned."""
