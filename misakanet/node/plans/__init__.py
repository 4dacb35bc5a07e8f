"""What each kind of write changes, worked out from one snapshot of the catalog."""
