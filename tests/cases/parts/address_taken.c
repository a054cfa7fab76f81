/* Gives library_entry an entry in the GOT, for plt_got.expect. */
unsigned long library_entry(void);

void *address_of_entry(void) { return (void *)library_entry; }
