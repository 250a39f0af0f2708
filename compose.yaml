services:
  detector:
    build: .
    environment:
      HOTKEEP_REDIS: ${HOTKEEP_REDIS:?set it to the URL of the Redis that your app uses}
      HOTKEEP_TOKEN: ${HOTKEEP_TOKEN:?set it to a secret, such as the output of openssl rand -hex 32}
    ports:
      # The token travels in plain HTTP, so put TLS in front before you publish it any further.
      - 127.0.0.1:7379:7379
    volumes:
      - state:/var/lib/hotkeep
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

volumes:
  state:
