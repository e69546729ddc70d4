"""Cookies, passwords and sign-in forms."""
