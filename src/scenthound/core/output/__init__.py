"""How committed pages reach other code: subscriptions, streams and exporters."""
