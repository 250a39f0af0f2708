redis: ${REDIS_URL}
app: shop
source: ${DATABASE_URL}
tables:
  products:
    keys: ["product:{id}"]
