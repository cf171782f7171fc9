//! The `#[kernel]` attribute. Use it through `warpwise-kernels`.

mod per_item;

use proc_macro::TokenStream;
use proc_macro2::TokenStream as Tokens;
use quote::quote;
use syn::{
    Error, Expr, FnArg, ItemFn, Pat, PatType, Result, ReturnType, Safety, parse_macro_input,
    parse_quote,
};

/// Makes a function a kernel of the same name.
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
    let function = parse_macro_input!(function as ItemFn);
    expand(function, max_threads, min_blocks).unwrap_or_else(Error::into_compile_error).into()
}

fn expand(function: ItemFn, max_threads: Option<Expr>, min_blocks: Option<Expr>) -> Result<Tokens> {
    let (sig, name) = (&function.sig, &function.sig.ident);
    let is_safe = !matches!(sig.safety, Safety::Unsafe(_));
    let faults = [
        (
            !sig.generics.params.is_empty(),
            "a kernel is not generic; let it call a generic function",
        ),
        (
            matches!(sig.output, ReturnType::Type(..)),
            "a kernel returns nothing; write to a `&mut` parameter or a `GlobalSlice`",
        ),
        (min_blocks.is_some() && max_threads.is_none(), "`min_blocks` needs `max_threads`"),
        (is_safe && max_threads.is_some(), "the launch of a safe kernel picks its own blocks"),
    ];
    if let Some((_, message)) = faults.iter().find(|(is_present, _)| *is_present) {
        return Err(Error::new_spanned(name, message));
    }
    let description = describe(&function, is_safe);
    let stamp = quote!(::warpwise_kernels::__stamp!(stringify!(#name)););
    let kernel = match is_safe {
        true => per_item::expand(&function)?,
        false => per_block(function, max_threads, min_blocks),
    };
    Ok(quote!(#kernel #stamp #description))
}

fn per_block(function: ItemFn, max_threads: Option<Expr>, min_blocks: Option<Expr>) -> Tokens {
    let ItemFn { attrs, vis, sig, mut block, .. } = function;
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
    }
}

/// What the builder needs to write the kernel's launch.
fn describe(function: &ItemFn, is_safe: bool) -> Tokens {
    let docs = function.attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
    let docs = docs.filter_map(|doc| Some(&doc.meta.require_name_value().ok()?.value));
    let parameters = parameters(function).enumerate().map(|(index, parameter)| {
        let (conditions, ty) = (conditions(parameter), &parameter.ty);
        let name = match &*parameter.pat {
            Pat::Ident(binding) => binding.ident.to_string(),
            _ => format!("argument_{index}"),
        };
        quote!(#conditions #name: #ty)
    });
    let name = &function.sig.ident;
    quote! {
        #[cfg(target_arch = "nvptx64")]
        ::warpwise_kernels::__describe!(#name, #is_safe, [#(#docs),*], [#(#parameters),*]);
    }
}

fn parameters(function: &ItemFn) -> impl Iterator<Item = &PatType> {
    function.sig.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(parameter) => Some(parameter),
        FnArg::Receiver(_) => None,
    })
}

/// A parameter's `#[cfg]` attributes, which all that is made of it needs too.
fn conditions(parameter: &PatType) -> Tokens {
    let conditions = parameter.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    quote!(#(#conditions)*)
}
