#include "tool/client/pools.h"

#include "tool/heap/heap.h"
#include "pub_tool_machine.h"

#include "model/heap/blocks.h"

Word pools_allocate(const Request *request)
{
    uint64_t size = request->arguments[2];
    if (size >= BLOCK_SIZE_LIMIT)
        return client_refuse(request, CTRACE_ERROR_ARGUMENT, "no block has %llu bytes", (ULong)size);
    if (request->arguments[1])
        heap_pool_allocated(request->arguments[0], request->arguments[1], size, VG_(get_IP)(request->tid));
    return CTRACE_OK;
}

Word pools_free(const Request *request)
{
    heap_pool_freed(request->arguments[0], request->arguments[1]);
    return CTRACE_OK;
}

Word pools_free_all(const Request *request)
{
    heap_pool_emptied(request->arguments[0]);
    return CTRACE_OK;
}

Word pools_take_chunk(const Request *request)
{
    heap_pool_took(request->arguments[0]);
    return CTRACE_OK;
}
