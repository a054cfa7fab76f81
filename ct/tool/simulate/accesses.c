#include "tool/simulate/accesses.h"

static uint32_t size_of(const IRSB *block, const IRExpr *value)
{
    return sizeofIRType(typeOfIRExpr(block->tyenv, value));
}

static Access guarded_load(const IRLoadG *load)
{
    IRType widened, loaded;
    typeOfIRLoadGOp(load->cvt, &widened, &loaded);
    return (Access){load->addr, load->guard, sizeofIRType(loaded), false};
}

static Access access_of(const IRSB *block, const IRStmt *statement)
{
    switch (statement->tag) {
    case Ist_WrTmp: {
        const IRExpr *value = statement->Ist.WrTmp.data;
        if (value->tag != Iex_Load)
            return (Access){0};
        return (Access){value->Iex.Load.addr, NULL, sizeofIRType(value->Iex.Load.ty), false};
    }
    case Ist_Store:
        return (Access){statement->Ist.Store.addr, NULL, size_of(block, statement->Ist.Store.data), true};
    case Ist_LoadG:
        return guarded_load(statement->Ist.LoadG.details);
    case Ist_StoreG: {
        const IRStoreG *store = statement->Ist.StoreG.details;
        return (Access){store->addr, store->guard, size_of(block, store->data), true};
    }
    case Ist_CAS: {
        const IRCAS *swap = statement->Ist.CAS.details;
        return (Access){swap->addr, NULL, size_of(block, swap->dataLo) * (swap->dataHi ? 2 : 1), true};
    }
    case Ist_LLSC: {
        const IRExpr *stored = statement->Ist.LLSC.storedata;
        IRType loaded = typeOfIRTemp(block->tyenv, statement->Ist.LLSC.result);
        return (Access){statement->Ist.LLSC.addr, NULL,
                        stored ? size_of(block, stored) : (uint32_t)sizeofIRType(loaded), stored != NULL};
    }
    case Ist_Dirty: { /* Callgrind counts these whatever their guard says */
        const IRDirty *call = statement->Ist.Dirty.details;
        if (call->mFx == Ifx_None)
            return (Access){0};
        return (Access){call->mAddr, NULL, call->mSize, call->mFx != Ifx_Read};
    }
    default:
        return (Access){0};
    }
}

/* An atomic write has a read of its own, which is the one that it absorbs. */
static bool is_written_next(const IRSB *block, Int index, const Access *read)
{
    while (++index < block->stmts_used) {
        const IRStmt *statement = block->stmts[index];
        if (statement->tag == Ist_IMark || statement->tag == Ist_Exit || accesses_is_atomic(statement))
            return false;
        Access next = access_of(block, statement);
        if (next.address)
            return next.writes && !next.guard && next.size == read->size &&
                   eqIRAtom(next.address, read->address);
    }
    return false;
}

Access accesses_at(const IRSB *block, Int index)
{
    Access access = access_of(block, block->stmts[index]);
    if (access.address && !access.writes && !access.guard && is_written_next(block, index, &access))
        return (Access){0};
    return access;
}

bool accesses_is_atomic(const IRStmt *statement)
{
    return statement->tag == Ist_CAS || (statement->tag == Ist_LLSC && statement->Ist.LLSC.storedata);
}
