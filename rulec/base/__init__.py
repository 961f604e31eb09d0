"""What every part needs: errors, spans of source, files, limits, signals and tuning."""
