# SearXNG's settings for compose.yaml. Its secret key comes from SEARXNG_SECRET.
use_default_settings: true

search:
  # Without json, it answers corrobora with 403.
  formats: [html, json]

server:
  # The limiter turns programs away, and this instance's port is not published.
  limiter: false
  public_instance: false
