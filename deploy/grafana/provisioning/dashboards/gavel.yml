apiVersion: 1
providers:
  - name: Gavel
    type: file
    options: { path: /etc/gavel/dashboards }
