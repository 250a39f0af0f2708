// Ordinary Nest caching: only the module that it imports knows of hotkeep.
import { CACHE_MANAGER, type Cache, CacheInterceptor } from '@nestjs/cache-manager'
import { Body, Controller, Get, Inject, Module, ParseIntPipe, Patch, UseInterceptors } from '@nestjs/common'
import { HotCacheModule } from './hotkeep.module.js'

/** Stands in for a database. */
export const shop = { offer: { name: 'Teapot', price: 199 }, reads: 0 }

@Controller('offer')
class OfferController {
  constructor(@Inject(CACHE_MANAGER) private readonly cache: Cache) {}

  @Get()
  @UseInterceptors(CacheInterceptor)
  find() {
    shop.reads++
    return shop.offer
  }

  @Patch()
  async update(@Body('price', ParseIntPipe) price: number) {
    shop.offer = { ...shop.offer, price }
    await this.cache.del('/offer')
  }
}

@Module({ imports: [HotCacheModule], controllers: [OfferController] })
export class AppModule {}
