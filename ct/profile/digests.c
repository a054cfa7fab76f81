#include "profile/digests.h"

/* The hash is 32-bit FNV-1a. It is part of the file format, so it cannot change. */
void digests_append(GString *digests, const char *line, size_t length)
{
    const char *end = line + length;
    while (line < end && g_ascii_isspace(*line))
        line++;
    while (line < end && g_ascii_isspace(end[-1]))
        end--;
    uint32_t hash = 2166136261u;
    for (; line < end; line++)
        hash = (hash ^ (unsigned char)*line) * 16777619u;
    g_string_append_printf(digests, "%0*x", DIGEST_LENGTH, hash);
}

void digests_add(struct profile *profile, const char *path, const char *digests)
{
    path = profile_text(profile, path);
    digests = profile_text(profile, digests);
    struct file_digests *file = rows_get(&profile->digests, &path);
    file->digests = !file->digests || file->digests == digests ? digests : profile_text(profile, "");
}

const char *digests_find(struct profile *profile, const char *path)
{
    path = profile_text(profile, path);
    const struct file_digests *file = rows_at(&profile->digests, rows_find(&profile->digests, &path));
    return file->digests && *file->digests ? file->digests : NULL;
}

GPtrArray *digests_split(const char *digests)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (; *digests; digests += DIGEST_LENGTH)
        g_ptr_array_add(lines, g_strndup(digests, DIGEST_LENGTH));
    return lines;
}
