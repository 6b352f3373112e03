# Each night, an indexed Job of four shards, which write /results/JOB/shard-K. It needs Kubernetes 1.29 or later.
# `ci/nightly merge /results/JOB/shard-*` joins them, wherever the volume is mounted.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: layoutsmith-results
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 1Gi
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: layoutsmith
spec:
  schedule: "17 2 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      completionMode: Indexed
      completions: 4 # Keep NIGHTLY_SHARDS the same.
      parallelism: 4
      # A shard with a finding is not run again, and does not stop the others.
      backoffLimitPerIndex: 0
      activeDeadlineSeconds: 7200
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            fsGroup: 1000
          containers:
            - name: shard
              image: layoutsmith # Built from ci/Dockerfile, and pushed to your registry.
              args: [--jobs, "2"]
              env:
                - name: NIGHTLY_ID
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.labels['batch.kubernetes.io/job-name']
                - name: NIGHTLY_SHARD
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
                - name: NIGHTLY_SHARDS
                  value: "4"
                - name: NIGHTLY_OUT
                  value: /results/$(NIGHTLY_ID)/shard-$(NIGHTLY_SHARD)
              resources:
                requests: { cpu: "2", memory: 1Gi }
              volumeMounts:
                - { name: results, mountPath: /results }
          volumes:
            - name: results
              persistentVolumeClaim:
                claimName: layoutsmith-results
