"""Everything that crosses the network: git replication, issues and notices."""
