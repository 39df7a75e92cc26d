/*
 * Calls functions by name for host_target.py. A request is a line with the name and the number of
 * arguments, then a line for each: `n` and a number, `s` and an earlier argument to repeat, or `b`
 * and a size, with that many bytes after it. The answer is the result and then each buffer.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_ARGUMENTS 5

typedef int32_t function(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

int main(void)
{
    char name[128], kind;
    int count;
    while (scanf("%127s %d", name, &count) == 2) {
        uintptr_t values[MAX_ARGUMENTS] = {0};
        size_t sizes[MAX_ARGUMENTS] = {0}, number;
        for (int i = 0; i < count; i++) {
            if (scanf(" %c %zu", &kind, &number) != 2 || getchar() != '\n')
                return 1;
            values[i] = kind == 's' ? values[number] : number;
            if (kind == 'b') { /* exactly as large as it must be, so that ASan sees any overrun */
                values[i] = (uintptr_t)malloc(sizes[i] = number);
                if (fread((void *)values[i], 1, number, stdin) != number)
                    return 1;
            }
        }
        function *callee = (function *)dlsym(RTLD_DEFAULT, name);
        int32_t result = callee(values[0], values[1], values[2], values[3], values[4]);
        fwrite(&result, sizeof result, 1, stdout);
        for (int i = 0; i < count; i++) {
            if (sizes[i]) {
                fwrite((void *)values[i], 1, sizes[i], stdout);
                free((void *)values[i]);
            }
        }
        fflush(stdout);
    }
    return 0;
}
