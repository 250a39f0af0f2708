# The detector. docs/install.md says how to run it.
FROM node:24-slim AS build
WORKDIR /src
COPY . .
RUN npm run pack
WORKDIR /opt/hotkeep
RUN npm init --yes && npm install --ignore-scripts /src/release/hotkeep-[0-9]*.tgz /src/release/hotkeep-detector-*.tgz

FROM node:24-slim
COPY --from=build /opt/hotkeep/node_modules /opt/hotkeep/node_modules
# A new named volume takes this folder's owner.
RUN install -d -o node -g node /var/lib/hotkeep
# It listens beyond loopback, so it refuses to start unless HOTKEEP_TOKEN is set.
ENV NODE_ENV=production \
    PATH=/opt/hotkeep/node_modules/.bin:$PATH \
    HOTKEEP_HOST=0.0.0.0 \
    HOTKEEP_PORT=7379 \
    HOTKEEP_STATE_DIR=/var/lib/hotkeep
# The user `node`, by number, which is what Kubernetes' runAsNonRoot can check.
USER 1000:1000
VOLUME /var/lib/hotkeep
EXPOSE 7379
HEALTHCHECK --interval=10s --timeout=5s --start-period=20s \
    CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.HOTKEEP_PORT}/ready`).then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["hotkeep-detector"]
