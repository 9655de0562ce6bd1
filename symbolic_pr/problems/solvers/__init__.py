"""The exact solvers. Each writes its working and its answers on a sheet."""
