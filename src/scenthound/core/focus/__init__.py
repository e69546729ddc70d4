"""Which pages are on the topic, and which links lead to more of them."""
