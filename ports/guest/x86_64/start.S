/* From the 32-bit entry that PVH and Multiboot 2 share to guest_main(), and back from traps. */
#include "arch/function.h"

#define STACK_BYTES 0x40000
#define CODE_SELECTOR 8
#define DATA_SELECTOR 16
#define PRESENT_WRITABLE 0x03
#define LARGE_PAGE 0x80
#define EFER 0xc0000080
#define EFER_LONG_MODE 0x100
#define CR4_PAE_SSE 0x620
/* Protection, a native FPU and paging, with the caches on. */
#define CR0_RUNNING 0x80000033
#define MULTIBOOT_MAGIC 0xe85250d6
#define MULTIBOOT_BYTES 24
#define XEN_ELFNOTE_PHYS32_ENTRY 18
#define PVH_MAGIC 0x336ec578
#define PVH_RSDP 32
/* A bit for each exception that pushes an error code. */
#define WITH_ERROR_CODE 0x60227d00

.macro save
.irp register, rbx, rbp, r12, r13, r14, r15
    push %\register
.endr
.endm

.macro restore
.irp register, r15, r14, r13, r12, rbp, rbx
    pop %\register
.endr
.endm

.macro clear_bss
    cld
    mov $guest_bss, %edi
    mov $guest_end, %ecx
    sub %edi, %ecx
    shr $2, %ecx
    xor %eax, %eax
    rep stosl
    mov $stack_top, %esp
.endm

    .section .note.Xen, "a", @note
    .p2align 2
    .long 4, 8, XEN_ELFNOTE_PHYS32_ENTRY
    .asciz "Xen"
    .quad guest_start

    .section .text.start, "ax"
    .p2align 3
    .long MULTIBOOT_MAGIC, 0, MULTIBOOT_BYTES, 0x100000000 - MULTIBOOT_MAGIC - MULTIBOOT_BYTES
    .long 0, 8              /* The tag that ends the header. */

    .code32
function guest_start
    cli
    xor %ebp, %ebp
    cmpl $PVH_MAGIC, (%ebx)
    cmove PVH_RSDP(%ebx), %ebp
    clear_bss
    mov %ebp, guest_rsdp

    /* The first 4 GiB, in pages of 2 MiB. */
    movl $gigabytes + PRESENT_WRITABLE, root
.irp index, 0, 1, 2, 3
    movl $guest_directory + \index * 4096 + PRESENT_WRITABLE, gigabytes + \index * 8
.endr
    mov $guest_directory, %edi
    mov $LARGE_PAGE + PRESENT_WRITABLE, %eax
1:  mov %eax, (%edi)
    add $8, %edi
    add $0x200000, %eax
    jnc 1b

    mov $root, %eax
    mov %eax, %cr3
    mov $CR4_PAE_SSE, %eax
    mov %eax, %cr4
    mov $EFER, %ecx
    rdmsr
    or $EFER_LONG_MODE, %eax
    wrmsr
    mov $CR0_RUNNING, %eax
    mov %eax, %cr0
    lgdt segments_pointer
    ljmp $CODE_SELECTOR, $2f

    .code64
2:  mov $DATA_SELECTOR, %eax
.irp segment, ds, es, fs, gs, ss
    mov %eax, %\segment
.endr
    mov $stack_top, %esp
    fninit
    call guest_take_traps
    call guest_map_memory
    call guest_main

function guest_warm_start
    clear_bss
    call guest_main

function guest_halt
    cli
    hlt
    jmp guest_halt

function guest_swap
    save
    mov (%rdi), %rax
    mov %rsp, (%rdi)
    test %rsi, %rsi
    jz 1f
    jmp *%rsi
1:  mov %rax, %rsp
    restore
    ret

function guest_survives
    save
    push %rdi
    call guest_take_traps   /* Another image on this core may have had them. */
    mov %rsp, recovery(%rip)
    call *(%rsp)
    mov $1, %eax
attempted:
    movq $0, recovery(%rip)
    pop %rdi
    restore
    ret

/* One of 16 bytes for each exception. Each loads its number, and the address that trapped. */
    .p2align 4
function guest_vectors
.set vector, 0
.rept 32
    .p2align 4
    mov $vector, %edi
    mov ((WITH_ERROR_CODE >> vector) & 1) * 8(%rsp), %rsi
    jmp trapped
.set vector, vector + 1
.endr

trapped:
    mov recovery(%rip), %rax
    test %rax, %rax
    jz 1f
    mov %rax, %rsp
    xor %eax, %eax
    jmp attempted
1:  and $-16, %rsp
    call guest_trapped

    .section .rodata
    .p2align 3
segments:
    .quad 0, 0x00af9b000000ffff, 0x00cf93000000ffff
segments_pointer:
    .word 23
    .long segments

    .bss
    .p2align 12
root:
    .skip 4096
gigabytes:
    .skip 4096
    .globl guest_directory, guest_rsdp
guest_directory:
    .skip 4 * 4096
    .skip STACK_BYTES
stack_top:
/* The stack of guest_survives() during an attempt, and otherwise 0. */
recovery:
    .skip 8
guest_rsdp:
    .skip 8
