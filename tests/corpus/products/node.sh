#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=node port=3000 slack=6
command=(env NODE_PATH=/opt/node/node_modules node /srv/etc/shop.js 3000)
overwrite /srv/etc/shop.js 'require("http").createServer((_, reply) => reply.end()).listen(+process.argv[2]);'

client() { fault "$1" "$2" append /srv/etc/shop.js "(async () => { await $3 })();"; }

own_faults() {
  local way name reason login
  postgres_beside
  redis_beside
  for way in 'absent ConnectionFailed shop:right@db:1' 'unresolvable DnsFailure shop:right@store.shop:1'; do
    read -r name reason login <<<"$way"
    client "pg-$name" "$reason" "new (require('pg').Client)('postgres://$login/postgres').connect()"
    client "mysql-$name" "$reason" "require('mysql2/promise').createConnection('mysql://$login/shop')"
    client "amqp-$name" "$reason" "require('amqplib').connect('amqp://$login')"
    client "mongodb-$name" "$reason" "require('mongodb').MongoClient.connect('mongodb://$login/?serverSelectionTimeoutMS=500')"
    client "redis-$name" "$reason" "new (require('ioredis'))('redis://$login', {maxRetriesPerRequest: 2}).ping()"
  done
  client pg-refuses-login AuthFailed "new (require('pg').Client)('postgres://shop:wrong@db:5433/postgres').connect()"
  client redis-refuses-login AuthFailed "new (require('ioredis'))('redis://:wrong@db:6380').ping()"
}
