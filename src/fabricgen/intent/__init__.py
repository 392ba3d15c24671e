"""The intent: what the user wrote, validated, with the position of every value."""
