# A RayCluster for KubeRay. It has not been tested. The image needs pdbgen with its `remote` extra.
# The secret `pdbgen` holds RAY_AUTH_MODE=token, RAY_AUTH_TOKEN, and the store's AWS_ settings.
# Reach it with `kubectl port-forward service/pdbgen-head-svc 8265`, as http://127.0.0.1:8265.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: pdbgen
spec:
  headGroupSpec:
    rayStartParams: {num-cpus: "0", disable-usage-stats: "true"}
    template:
      spec:
        containers:
          - name: head
            image: YOUR-IMAGE
            envFrom: [{secretRef: {name: pdbgen}}]
            resources: {limits: {cpu: "2", memory: 8Gi}}
  workerGroupSpecs:
    - groupName: workers
      replicas: 4
      minReplicas: 0
      maxReplicas: 16
      rayStartParams: {}
      template:
        spec:
          containers:
            - name: worker
              image: YOUR-IMAGE
              envFrom: [{secretRef: {name: pdbgen}}]
              env: [{name: PDBGEN_CACHE, value: /cache}]
              resources: {limits: {cpu: "16", memory: 64Gi}}
              volumeMounts: [{name: cache, mountPath: /cache}]
          volumes: [{name: cache, emptyDir: {}}]
