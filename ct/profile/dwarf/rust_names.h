/* Gives a Rust function one name, whichever of the compiler's two manglings its symbol has.
 *
 * The legacy mangling names generic parameters, and v0 names their values, so the one name has neither:
 *
 *     legacy                                   v0                              the one name
 *     alloc::vec::Vec<T,A>::push               <alloc::vec::Vec<u8>>::push     alloc::vec::Vec::push
 *     core::slice::<impl [T]>::reverse         <[u32]>::reverse                <[_]>::reverse
 *     app::<impl Display for app::P>::fmt      <app::P as Display>::fmt        <app::P as Display>::fmt
 *     app::run::{{closure}}                    app::run::<u8>::{closure#0}     app::run::{{closure}}
 */
#ifndef PROFILE_RUST_NAMES_H
#define PROFILE_RUST_NAMES_H

/* `plain` is the demangled symbol. The result is NULL if the symbol is not Rust's, and otherwise to be given
 * back with g_free. */
char *rust_names_unify(const char *symbol, const char *plain);

#endif
