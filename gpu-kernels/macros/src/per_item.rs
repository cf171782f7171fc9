//! Safe kernels: an ordinary function of one item, and an entry point that calls it for each.

use proc_macro2::TokenStream as Tokens;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, ItemFn, Result, Type};

use crate::{conditions, parameters};

const NEEDS_UNSAFE: &str = "threads can race through this, so only an `unsafe fn` may take it; a safe \
    kernel takes `&mut T` for its own item of an output";

/// What a parameter gives to a thread.
enum Role<'a> {
    Output(&'a Type),
    Input(&'a Type),
    Table(&'a Type),
    Index,
    Value,
}

fn role(ty: &Type) -> Result<Role<'_>> {
    Ok(match ty {
        Type::Group(group) => role(&group.elem)?,
        Type::Reference(reference) => match (&*reference.elem, reference.mutability) {
            (Type::Slice(_), Some(_)) => return Err(Error::new_spanned(ty, NEEDS_UNSAFE)),
            (Type::Slice(slice), None) => Role::Table(&slice.elem),
            (item, Some(_)) => Role::Output(item),
            (item, None) => Role::Input(item),
        },
        Type::Path(path) => match path.path.segments.last().map(|last| &last.ident) {
            Some(name) if name == "Block" || name == "GlobalSlice" => {
                return Err(Error::new_spanned(ty, NEEDS_UNSAFE));
            }
            Some(name) if name == "ItemIndex" => Role::Index,
            _ => Role::Value,
        },
        _ => Role::Value,
    })
}

pub fn expand(function: &ItemFn) -> Result<Tokens> {
    let (name, private) = (&function.sig.ident, quote!(::warpwise_kernels::__private));
    let (mut taken, mut checks, mut given) = (Vec::new(), Vec::new(), Vec::new());
    let mut has_output = false;
    for (index, parameter) in parameters(function).enumerate() {
        let (argument, ty) = (format_ident!("__argument_{index}"), &*parameter.ty);
        let (conditions, role) = (conditions(parameter), role(ty)?);
        has_output |= matches!(role, Role::Output(_));
        match role {
            Role::Output(item) | Role::Input(item) | Role::Table(item) => {
                taken.push(quote!(#conditions mut #argument: #private::Items<#item>));
            }
            Role::Value => taken.push(quote!(#conditions #argument: #ty)),
            Role::Index => {}
        }
        if let Role::Output(_) | Role::Input(_) = role {
            checks.push(quote!(#conditions if !#argument.has(__index) { return; }));
        }
        // So an item that is not plain data is an error at its type.
        let value = match role {
            Role::Output(_) => quote_spanned!(ty.span()=> #argument.item_mut(__index)),
            Role::Input(_) => quote_spanned!(ty.span()=> #argument.item(__index)),
            Role::Table(_) => quote_spanned!(ty.span()=> #argument.all()),
            Role::Index => quote!(__index),
            Role::Value => quote_spanned!(ty.span()=> #private::plain(#argument)),
        };
        given.push(quote!(#conditions #value));
    }
    if !has_output {
        let message = "a safe kernel takes `&mut T` for its own item of an output; any other \
            kernel is an `unsafe fn`, since nothing proves it free of races";
        return Err(Error::new_spanned(name, message));
    }
    Ok(quote! {
        #function
        const _: () = {
            ::warpwise_kernels::__kernel! {
                #[allow(unused_mut, unsafe_op_in_unsafe_fn, clippy::too_many_arguments)]
                fn __entry[stringify!(#name)](#(#taken),*) {
                    let __index = #private::item_index();
                    #(#checks)*
                    #name(#(#given),*)
                }
            }
        };
    })
}
