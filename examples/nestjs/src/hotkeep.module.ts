import { CacheModule } from '@nestjs/cache-manager'
import { Injectable, Module, type OnApplicationShutdown } from '@nestjs/common'
import { createHotCache } from 'hotkeep'
import { HotkeepStore } from 'hotkeep/keyv'
import { Redis } from 'ioredis'
import { Keyv } from 'keyv'

/** Inject it for `cache.client`, `cache.getOrLoad` and the rest. */
@Injectable()
export class Hotkeep implements OnApplicationShutdown {
  readonly cache = createHotCache(new Redis(process.env.REDIS_URL as string), {
    app: 'shop',
    rules: [{ match: 'keyv::*' }],
  })

  async onApplicationShutdown(): Promise<void> {
    await this.cache.close()
    this.cache.client.disconnect()
  }
}

@Module({ providers: [Hotkeep], exports: [Hotkeep] })
export class HotkeepModule {}

/** Nest's own cache, stored through hotkeep. */
export const HotCacheModule = CacheModule.registerAsync({
  imports: [HotkeepModule],
  inject: [Hotkeep],
  useFactory: ({ cache }: Hotkeep) => ({
    stores: [new Keyv({ store: new HotkeepStore(cache) })],
    ttl: 600_000,
  }),
})
