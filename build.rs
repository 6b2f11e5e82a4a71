//! Gives the Windows program its icon, its version and its manifest.

fn main() {
    println!("cargo::rerun-if-changed=assets/windows");
    #[cfg(feature = "app")]
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "windows") {
        embed_windows_resources();
    }
}

#[cfg(feature = "app")]
fn embed_windows_resources() {
    let embedded = winresource::WindowsResource::new()
        .set_icon("assets/windows/wobblebox.ico")
        .set_manifest_file("assets/windows/wobblebox.manifest")
        .set("ProductName", "Wobblebox")
        // This is the name that "Open with" and the Task Manager show.
        .set("FileDescription", "Wobblebox")
        .set("OriginalFilename", "wobblebox.exe")
        .compile();
    // The program works without them, so a missing resource compiler must not stop anyone from building it.
    if let Err(error) = embedded {
        println!("cargo::warning=the program will have no icon, version or manifest: {error}");
    }
}
