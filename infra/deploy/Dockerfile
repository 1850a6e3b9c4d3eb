# Build from the repository's root: docker build -f infra/deploy/Dockerfile .
FROM node:24-trixie-slim AS build
WORKDIR /build
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
# The image has its own Node.
RUN npm run prepack && npm prune --omit=dev --ignore-scripts && rm -rf node_modules/node-linux-* node_modules/.bin/node

FROM node:24-trixie-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap ca-certificates git ripgrep socat \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node /data /config \
  && ln -s /opt/perdure/cli/perdure /usr/local/bin/perdure
COPY --from=build /build/node_modules /opt/perdure/node_modules
COPY --from=build /build/dist /opt/perdure/dist
COPY --from=build /build/cli/perdure /opt/perdure/cli/perdure
ENV PERDURE_HOME=/data PERDURE_HOST=0.0.0.0
USER node
WORKDIR /config
EXPOSE 8710
ENTRYPOINT ["perdure"]
CMD ["api"]
