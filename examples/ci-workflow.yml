# Copy to .github/workflows/ or .gitea/workflows/. docs/ci.md explains each step.
#
# Variables: MISAKA_SOURCE   git+URL@COMMIT of Agent-Medici, or the path of a checkout
#            KNOWLEDGE_URL   the knowledge repo's HTTPS URL, with no token in it
# Secret:    KNOWLEDGE_TOKEN may read that repo, and push to it if the job adds lessons
name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    env:
      MISAKA_HOME: ~/misaka
      # One name for every runner, so that they count as one node.
      MISAKANET_NODE_ID: ci
      KNOWLEDGE_URL: ${{ vars.KNOWLEDGE_URL }}
      # Git reads the token from a step's environment, so it is never written to the clone.
      GIT_CONFIG_COUNT: "1"
      GIT_CONFIG_KEY_0: credential.${{ vars.KNOWLEDGE_URL }}.helper
      GIT_CONFIG_VALUE_0: "!f() { echo username=x-access-token; echo password=$KNOWLEDGE_TOKEN; }; f"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      - name: Install misaka
        env:
          MISAKA_SOURCE: ${{ vars.MISAKA_SOURCE }}
        run: python -m pip install --quiet "$MISAKA_SOURCE"

      - uses: actions/cache/restore@v4
        with:
          path: |
            ~/misaka/swarms
            ~/misaka/cache
          key: misaka-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: misaka-

      - name: Join the swarm
        id: join
        # The tests run whether or not the knowledge repo can be reached.
        continue-on-error: true
        env:
          KNOWLEDGE_TOKEN: ${{ secrets.KNOWLEDGE_TOKEN }}
        run: |
          mkdir -p ~/misaka
          echo 'node: {shared_name: true}' > ~/misaka/config.yaml
          misaka join "$KNOWLEDGE_URL"
          misaka sync --accept-rewrite

      # Saved before anything is written, so it holds only what the remote has.
      - uses: actions/cache/save@v4
        if: steps.join.outcome == 'success'
        with:
          path: |
            ~/misaka/swarms
            ~/misaka/cache
          key: misaka-${{ github.run_id }}-${{ github.run_attempt }}

      - name: Test
        run: misaka run -- make test

      - name: Share the lesson that the job wrote
        if: ${{ !cancelled() && github.event_name == 'push' }}
        env:
          KNOWLEDGE_TOKEN: ${{ secrets.KNOWLEDGE_TOKEN }}
        run: |
          if [ -f new-lesson.md ]; then
            misaka add --require-shared --file new-lesson.md
          fi
