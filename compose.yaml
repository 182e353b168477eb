# The web app on http://127.0.0.1:8722, with workers, Redis and SearXNG. See docs/install.md.
name: corrobora

x-corrobora: &corrobora
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # For a model server on this machine, as in CORROBORA_MODEL_URL=http://host.docker.internal:11434.
  extra_hosts: ["host.docker.internal:host-gateway"]
  depends_on:
    redis: { condition: service_healthy }
    searxng: { condition: service_started }

x-settings: &settings
  CORROBORA_REDIS_URL: redis://:${REDIS_PASSWORD:?set it to the output of openssl rand -hex 32}@redis:6379
  CORROBORA_SEARX_INSTANCE: http://searxng:8080
  # Each of these is passed on if it is set. Add any other setting or key in the same way.
  CORROBORA_CONTACT:
  CORROBORA_NO_MODELS:
  CORROBORA_MODEL:
  CORROBORA_MODEL_URL:
  CORROBORA_MODEL_API_KEY:
  HF_ENDPOINT:
  HF_TOKEN:
  ANTHROPIC_API_KEY:
  GEMINI_API_KEY:
  OPENAI_API_KEY:
  OPENROUTER_API_KEY:
  BRAVE_API_KEY:
  EXA_API_KEY:
  SERPAPI_API_KEY:
  SERPER_API_KEY:
  TAVILY_API_KEY:

services:
  server:
    <<: *corrobora
    command: [serve, --listen, "0.0.0.0:8722"]
    environment:
      <<: *settings
      CORROBORA_TOKEN: ${CORROBORA_TOKEN:?set it to the output of openssl rand -hex 32}
    ports: ["127.0.0.1:8722:8722"]
    volumes: ["home:/data", "models:/models"]

  worker:
    <<: *corrobora
    command: [worker, --agent, "dining,hotels,visas,transit,research"]
    environment: *settings
    volumes: ["models:/models"]
    healthcheck: { disable: true }
    # A worker finishes its jobs before it ends, and one for hotels may take 180 s.
    stop_grace_period: 200s

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --requirepass, "${REDIS_PASSWORD:?}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -qx PONG"]
      interval: 5s
      retries: 12

  searxng:
    # Not pinned, since its engines stop working as the sites change.
    image: searxng/searxng:latest
    restart: unless-stopped
    environment:
      SEARXNG_SECRET: ${SEARXNG_SECRET:?set it to the output of openssl rand -hex 32}
    volumes: ["./deploy/searxng.yml:/etc/searxng/settings.yml:ro"]

volumes:
  home:
  models:
  redis:
