# Every setting, at its default. Nothing here is required.
#
# misaka does not read this copy. Put the lines you want in ~/.config/misaka/config.yaml, or name
# a file in MISAKA_CONFIG. ${VAR} and ${VAR:-default} are expanded, and "" means "not set".
# docs/configuration.md is the reference.

node:
  name: ""                    # Default: the host's name.
  shared_name: false          # Other machines use this name on purpose, so do not warn.

search:
  semantic: false             # Also rank by meaning. Needs the `semantic` extra.
  model: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2

sync:
  interval_minutes: 30        # Between the full syncs of `watch` and the hub.
  retry_attempts: 3
  retry_delay_seconds: 5
  timeout_seconds: 30         # A remote that is silent this long is given up on.

fixes:
  record: true                # false: learn, recall and count nothing.
  share: ask                  # ask, never, or auto: proven fixes of `projects` go out as drafts.
  projects: []                # Remote URLs or folders.

stats:
  share: true                 # Send the team's lessons' counts, with no text, once a day.

gaps:
  share: false                # Send the errors that have no lesson with them.

arbitration:
  strategy: manual            # manual, votes, or your own module:function.

storage:
  graph:
    persist_path: ""          # Default: graph.json in the cache.

hub:
  name: hermes-hub
  host: 127.0.0.1
  port: 8081
  public_url: ""              # The address that people use, if it is another. Cards link to it.
  language: zh                # Of cards and notices: zh or en.
  poll_seconds: 15            # How often to look for pushes.
  scan_minutes: 10            # How often to look for conflicts, if lessons changed.
  announce_lessons: false     # Tell every channel of new lessons, not only the console.
  announce_flags: 2           # A lesson that this many nodes flag gets a card in Feishu. 0: never.
  lease: true                 # false: always active. Only if there is no second hub.
  lease_seconds: 180          # How long a standby waits for a silent hub.
  wait_seconds: 5             # How long a write waits for its push before it answers `queued`.

# Store secrets with `misaka hub secret set NAME`, such as feishu.app_secret, rather than here.
feishu:
  app_id: ""
  app_secret: ""
  domain: https://open.feishu.cn    # For Lark: https://open.larksuite.com
  chat_id: ""                 # The group for cards. Send the bot `id` there to learn it.
  arbiters: []                # The open ids that may decide, such as [ou_123, ou_456].
  digest_over: 5              # More cases than this at once become one digest.
  webhook_url: ""             # A custom bot: notices only. With an app, it is the fallback.
  webhook_secret: ""

notifiers: []
#  - type: webhook
#    url: ${TEAM_WEBHOOK_URL}
#  - type: my_package.pager:Pager
#    room: ops

weekly_digest:
  channels: []                # Such as [feishu, console], or a notifier's name.
  day: friday
  hour: 17                    # In the hub's time zone.

issues:
  repo: ""                    # OWNER/NAME. Turns feedback through issues on.
  api_url: https://api.github.com   # For Gitea: https://HOST/api/v1
  token: ""
  poll_seconds: 60
  allow_outsiders: false      # Also count authors who have no push access.

master:
  shared_secret: ""           # Exchanged for tokens over HTTP.
  token_ttl_hours: 24
  audit_log_days: 30
  keyring_service: hermes-hub

a2a:
  server:
    enabled: true
