fn main() -> Result<(), Box<dyn std::error::Error>> {
    let output = std::path::Path::new(&std::env::var("OUT_DIR")?).join("kernels.rs");
    Ok(warpwise_build::Builder::new("kernels").build()?.write_launches(output)?)
}
