global:
  scrape_interval: 5s
  scrape_timeout: 4s
  evaluation_interval: 5s

rule_files: [alerts.yml]

# The dashboard and the alerts know a process's role by its job. Docker's DNS lists every container of a service.
scrape_configs:
  - job_name: gateway
    dns_sd_configs: [{ names: [gateway], type: A, port: 9100, refresh_interval: 5s }]
  - job_name: shard
    dns_sd_configs: [{ names: [shard], type: A, port: 9100, refresh_interval: 5s }]
  - job_name: worker
    dns_sd_configs: [{ names: [worker], type: A, port: 9100, refresh_interval: 5s }]
