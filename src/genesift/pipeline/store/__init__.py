"""What a run keeps: its folder, the format of the files there, its finished steps and its study file."""
