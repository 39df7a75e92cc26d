/*
 * Calls functions by name for program.py. A request is a line with the function's name, and then
 * three lists, each after its length: the values, which of them are the arguments, and the secrets.
 *
 * A value is `n` and a number; `f` and a function's name; `b`, a misalignment and a size, with that
 * many bytes after it; or `s` and a count with that many earlier values after it, which make a
 * struct. A secret is a value, and the start and the length of the bytes that memcheck is to follow.
 *
 * The answer is a line with the result, memcheck's count of errors and the depth of the stack. Then
 * come the bytes of that stack, and those of each buffer.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#ifdef UNDER_VALGRIND
#include <valgrind/callgrind.h>
#include <valgrind/memcheck.h>
#define TELL_VALGRIND(request) do { request; } while (0)
#define ERRORS VALGRIND_COUNT_ERRORS
#else
#define TELL_VALGRIND(request) ((void)0)
#define ERRORS 0
#endif

#define MAX_VALUES 32
#define MAX_ARGUMENTS 8
#define PAINT 0xa5

typedef uintptr_t word;
typedef int32_t function(word, word, word, word, word, word, word, word);

typedef struct {
    word passed;
    char kind;
    size_t size;
    uint8_t *allocated;
} value;

static function *callee;
static word a[MAX_ARGUMENTS];
static int32_t result;
/* A call has this stack to itself, so what it leaves there can be read afterwards. */
static uint8_t stack[1 << 17] __attribute__((aligned(64)));

static size_t next_number(void)
{
    size_t number;
    if (scanf("%zu", &number) != 1 || getchar() != '\n')
        exit(1);
    return number;
}

static word next_function(void)
{
    char name[128];
    void *found;
    if (scanf("%127s", name) != 1)
        exit(0);
    if (!(found = dlsym(RTLD_DEFAULT, name))) {
        fprintf(stderr, "there is no function %s\n", name);
        exit(1);
    }
    return (word)found;
}

static value next_value(const value *earlier)
{
    value read = {0, 0, 0, NULL};
    if (scanf(" %c", &read.kind) != 1)
        exit(1);
    read.passed = read.kind == 'f' ? next_function() : next_number();
    if (read.kind == 'b') { /* it ends with its allocation, so that any overrun is seen */
        read.size = next_number();
        read.allocated = malloc(read.passed + read.size);
        read.passed += (word)read.allocated;
        if (fread((void *)read.passed, 1, read.size, stdin) != read.size)
            exit(1);
    } else if (read.kind == 's') {
        word *members = malloc(read.passed * sizeof(word));
        for (size_t i = 0; i < read.passed; i++)
            members[i] = earlier[next_number()].passed;
        read.passed = (word)(read.allocated = (uint8_t *)members);
    }
    return read;
}

static void call(void)
{
    TELL_VALGRIND(CALLGRIND_TOGGLE_COLLECT);
    result = callee(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]);
    TELL_VALGRIND(CALLGRIND_TOGGLE_COLLECT);
}

/* Returns how much of the stack the call has written. */
static size_t call_on_own_stack(void)
{
    static ucontext_t outside, inside;
    size_t untouched = 0;
    memset(stack, PAINT, sizeof stack);
    if (!inside.uc_link) /* only once, so that every call finds the same registers */
        getcontext(&inside);
    inside.uc_stack.ss_sp = stack, inside.uc_stack.ss_size = sizeof stack;
    inside.uc_link = &outside;
    makecontext(&inside, call, 0);
    swapcontext(&outside, &inside);
    TELL_VALGRIND(CALLGRIND_DUMP_STATS);
    TELL_VALGRIND((void)VALGRIND_MAKE_MEM_DEFINED(stack, sizeof stack));
    while (stack[untouched] == PAINT)
        untouched++;
    return sizeof stack - untouched;
}

static void serve(void)
{
    value values[MAX_VALUES];
    size_t count = next_number(), depth;
    for (size_t i = 0; i < count; i++)
        values[i] = next_value(values);
    size_t arguments = next_number(), chosen[MAX_ARGUMENTS];
    for (size_t i = 0; i < arguments; i++)
        chosen[i] = next_number();
    for (size_t secrets = next_number(); secrets != 0; secrets--) {
        value *secret = &values[next_number()];
        word start = (secret->kind == 'b' ? secret->passed : (word)&secret->passed) + next_number();
        size_t length = next_number();
        (void)start, (void)length;
        TELL_VALGRIND((void)VALGRIND_MAKE_MEM_UNDEFINED(start, length));
    }
    for (size_t i = 0; i < MAX_ARGUMENTS; i++)
        a[i] = i < arguments ? values[chosen[i]].passed : 0;

    depth = call_on_own_stack();

    TELL_VALGRIND((void)VALGRIND_MAKE_MEM_DEFINED(&result, sizeof result));
    printf("%" PRId32 " %u %zu\n", result, (unsigned)ERRORS, depth);
    fwrite(stack + sizeof stack - depth, 1, depth, stdout);
    for (size_t i = 0; i < count; i++) {
        if (values[i].kind == 'b') {
            TELL_VALGRIND((void)VALGRIND_MAKE_MEM_DEFINED(values[i].passed, values[i].size));
            fwrite((void *)values[i].passed, 1, values[i].size, stdout);
        }
    }
    while (count--) /* backwards, so that a like call gets the same addresses */
        free(values[count].allocated);
    fflush(stdout);
}

int main(void)
{
    TELL_VALGRIND((void)VALGRIND_STACK_REGISTER(stack, stack + sizeof stack));
    for (;;) {
        callee = (function *)next_function();
        serve();
    }
}
