"""Settings, accounts, projects and roles, jobs, storage and serving."""
