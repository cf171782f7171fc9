//! The `#[kernel]` attribute. Use it through `warpwise-kernels`.

use proc_macro::TokenStream;
use quote::quote;
use syn::{Error, Expr, ItemFn, ReturnType, Safety, parse_macro_input, parse_quote};

/// Makes an `unsafe fn` a kernel of the same name.
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, function: TokenStream) -> TokenStream {
    let (mut max_threads, mut min_blocks) = (None::<Expr>, None::<Expr>);
    let parser = syn::meta::parser(|option| {
        let slot = match option.path.require_ident()?.to_string().as_str() {
            "max_threads" => &mut max_threads,
            "min_blocks" => &mut min_blocks,
            _ => return Err(option.error("expected `max_threads` or `min_blocks`")),
        };
        *slot = Some(option.value()?.parse()?);
        Ok(())
    });
    parse_macro_input!(options with parser);
    let ItemFn { attrs, vis, sig, mut block, .. } = parse_macro_input!(function as ItemFn);

    let faults = [
        (
            !matches!(sig.safety, Safety::Unsafe(_)),
            "a kernel is an `unsafe fn`: nothing proves it free of races",
        ),
        (
            !sig.generics.params.is_empty(),
            "a kernel is not generic; let it call a generic function",
        ),
        (
            matches!(sig.output, ReturnType::Type(..)),
            "a kernel returns nothing; write to a `GlobalSlice`",
        ),
        (min_blocks.is_some() && max_threads.is_none(), "`min_blocks` needs `max_threads`"),
    ];
    if let Some((_, message)) = faults.iter().find(|(is_present, _)| *is_present) {
        return Error::new_spanned(sig.ident, message).into_compile_error().into();
    }
    if let Some(threads) = max_threads {
        let blocks = min_blocks.unwrap_or(parse_quote!(1));
        let bounds = parse_quote! {
            ::warpwise_kernels::__private::launch_bounds::<{ (#threads) as u32 }, { (#blocks) as u32 }>();
        };
        block.stmts.insert(0, bounds);
    }
    let (name, parameters) = (sig.ident, sig.inputs);
    quote! {
        ::warpwise_kernels::__kernel! {
            #(#attrs)* #vis fn #name[stringify!(#name)](#parameters) #block
        }
        ::warpwise_kernels::__stamp!(stringify!(#name));
    }
    .into()
}
