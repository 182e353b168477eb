# Asks every outside service once a week, so that a change in one is seen before users meet it.
# A key that is not among the repository's secrets is empty, and its service is left out.
name: live

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions: {}

env:
  RUSTUP_TOOLCHAIN: "1.95.0"

jobs:
  doctor:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: cargo build --locked
      - name: Ask every service
        shell: bash
        env:
          CORROBORA_CONTACT: ${{ github.server_url }}/${{ github.repository }}
          CORROBORA_MODEL: ${{ vars.CORROBORA_MODEL }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          BRAVE_API_KEY: ${{ secrets.BRAVE_API_KEY }}
          CENSUS_API_KEY: ${{ secrets.CENSUS_API_KEY }}
          EXA_API_KEY: ${{ secrets.EXA_API_KEY }}
          FASTLY_API_TOKEN: ${{ secrets.FASTLY_API_TOKEN }}
          FIRECRAWL_API_KEY: ${{ secrets.FIRECRAWL_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          OPENALEX_API_KEY: ${{ secrets.OPENALEX_API_KEY }}
          OPENROUTER_API_KEY: ${{ secrets.OPENROUTER_API_KEY }}
          PERPLEXITY_API_KEY: ${{ secrets.PERPLEXITY_API_KEY }}
          SERPAPI_API_KEY: ${{ secrets.SERPAPI_API_KEY }}
          SERPER_API_KEY: ${{ secrets.SERPER_API_KEY }}
          TAVILY_API_KEY: ${{ secrets.TAVILY_API_KEY }}
        run: target/debug/corrobora doctor --live
