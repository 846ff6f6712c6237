apiVersion: apps/v1
kind: Deployment
metadata:
  name: tidegate
  namespace: tidegate-system
  labels:
    app.kubernetes.io/name: tidegate
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: tidegate
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tidegate
    spec:
      serviceAccountName: tidegate
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: tidegate
          # A local name. A release's install.yaml and chart have its own image here.
          image: tidegate:dev
          args:
            - run
            - --leader-elect
            - --leader-election-namespace=$(POD_NAMESPACE)
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  # The default is written out, or a server-side apply would conflict with an earlier client-side one.
                  apiVersion: v1
                  fieldPath: metadata.namespace
            # Go collects garbage harder as it nears the limit, instead of being killed at it.
            - name: GOMEMLIMIT
              valueFrom:
                resourceFieldRef:
                  resource: limits.memory
                  divisor: "1"
          ports:
            - name: metrics
              containerPort: 8080
            - name: health
              containerPort: 8081
          livenessProbe:
            httpGet:
              path: /healthz
              port: health
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: health
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
