"""Turns crontabs and Kubernetes CronJobs into schedules files. Nothing is ever executed."""
