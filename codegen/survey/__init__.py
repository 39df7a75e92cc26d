"""What `bench` measures when no set is named: all presets, beside the published figures."""
