//! Builds a kit once with the machine's own tools, and makes a program start with it.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::cache::{self, Built};
use super::class_archive;
use super::placeholders::{LIST_SEPARATOR, Placeholders};
use super::workshop::Workshop;
use crate::base::disk::names::stays_within;
use crate::base::disk::scratch::Scratch;
use crate::base::disk::{Fingerprint, listing};
use crate::base::error::{Context, Result};
use crate::pin::{self, Kit, Needs};
use crate::submission::BOUNDS;
use crate::submission::runnable::Runnable;

const LARGEST_CLASS: u64 = 16 * listing::MEGABYTE;

pub struct InstalledKit {
    kit: Kit,
    built: Built,
    /// Of classes, with the `java` that it is for.
    archive: Option<(Built, String)>,
}

impl InstalledKit {
    /// `None` if this machine cannot build it.
    pub(in crate::submission) fn install(
        kit: Kit,
        names: &Placeholders,
        workshop: Workshop,
    ) -> Result<Option<Self>> {
        let Some(command) = build_command(kit, names) else { return Ok(None) };
        let mut key = Fingerprint::default();
        key.add(workshop.tools).add(command.join("\0")).add(format!("{:?}", kit.files()));
        let kept = cache::place(&key.hex());
        let commands = Vec::from_iter(Some(command).filter(|command| !command.is_empty()));
        let built = match cache::recall(kept.as_deref()) {
            None => workshop.make(kit.files(), &commands, kept)?,
            recalled => recalled,
        };
        Ok(built.map(|built| {
            let java = Some(names.fill_text("{javac-home}/bin/java")).filter(|_| kit == Kit::Jvm);
            let archive = java.and_then(|java| {
                Some((class_archive::for_programs(workshop, &java, &built.folder)?, java))
            });
            Self { kit, built, archive }
        }))
    }

    /// The folder with our `<random>`, without which listed draws miss a C++ program.
    pub fn headers(&self) -> Option<&Path> {
        (self.kit == Kit::Libc).then_some(&self.built.folder)
    }

    pub fn attach(self, runnable: &mut Runnable) -> Result<()> {
        let (folder, setting) =
            (self.built.folder.to_string_lossy().into_owned(), &mut runnable.setting);
        match self.kit {
            Kit::Python => setting.prepend("PYTHONPATH", folder, LIST_SEPARATOR),
            Kit::Node => {
                let script = serde_json::Value::from(format!("{folder}/pins.js"));
                setting.prepend("NODE_OPTIONS", format!("--require {script}"), " ");
            }
            // The loader parts its list at these, and would complain on the program's screen.
            Kit::Libc if folder.contains([' ', ':']) => return Ok(()),
            Kit::Libc => setting.prepend("LD_PRELOAD", format!("{folder}/pins.so"), ":"),
            Kit::Jvm if redirect_classpath(runnable, folder)? => {}
            Kit::Jvm => return Ok(()),
        }
        if let Some((archive, _)) = self.archive.filter(|(_, java)| runnable.command[0] == *java) {
            runnable.command.splice(1..1, class_archive::flags_to_map(&archive));
            runnable.hold(archive);
        }
        runnable.is_pinned = true;
        runnable.hold(self.built);
        Ok(())
    }
}

fn build_command(kit: Kit, names: &Placeholders) -> Option<Vec<String>> {
    let compiler = if names.fill_text("{cc}") == "{cc}" { "{cxx}" } else { "{cc}" };
    let words = match kit {
        Kit::Python => "{python} -m compileall -q --invalidation-mode unchecked-hash .",
        Kit::Node => "",
        Kit::Libc if !cfg!(target_os = "linux") => return None,
        Kit::Libc => &format!(
            "{compiler} -w -O1 -shared -fPIC -static-libgcc -Wl,-Bsymbolic,-z,initfirst -o pins.so \
             -x c pins.c -x c marks.c -ldl"
        ),
        Kit::Jvm => "{javac} -J-XX:-UsePerfData -proc:none -d . Pins.java Marks.java Warmup.java",
    };
    Some(words.split_whitespace().map(|word| names.fill_text(word)).collect())
}

/// Puts the kit, and a changed copy of each class that needs one, first on the classpath. Libraries
/// draw for their callers, so their classes are changed too.
fn redirect_classpath(runnable: &mut Runnable, kit: String) -> Result<bool> {
    let flag = runnable.command.iter().position(|word| word == "-cp" || word == "-classpath");
    let Some(at) = flag.map(|at| at + 1).filter(|at| *at < runnable.command.len()) else {
        return Ok(false);
    };
    let (usual, mut first) = (runnable.command[at].clone(), vec![kit]);
    for entry in usual.split(LIST_SEPARATOR).map(Path::new).filter(|entry| entry.is_absolute()) {
        let Some(copies) = changed_classes(entry, &runnable.needs)? else { return Ok(false) };
        first.push(copies.folder.to_string_lossy().into_owned());
        runnable.hold(copies);
    }
    runnable.command[at] = [first, vec![usual]].concat().join(LIST_SEPARATOR);
    Ok(true)
}

/// `None` for a jar whose classes may not be loaded from elsewhere.
fn changed_classes(entry: &Path, needs: &Needs) -> Result<Option<Built>> {
    let mut key = Fingerprint::default();
    key.add(env!("HOMEPLATE_SOURCE_HASH")).add_stamp(entry);
    let kept = cache::place(&key.hex()).filter(|_| entry.is_file());
    if let Some(built) = cache::recall(kept.as_deref()) {
        return Ok(Some(built));
    }
    let (scratch, mut changed) = (Scratch::new()?, Vec::<(PathBuf, Vec<u8>)>::new());
    let mut consider = |name: &str, class: &[u8]| {
        changed.extend(
            pin::redirected(class, entry.is_dir()).map(|class| (scratch.path().join(name), class)),
        );
    };
    let mut is_sealed = false;
    for file in
        listing::list(entry, BOUNDS, &|_, _| false).into_iter().flat_map(|found| found.files)
    {
        let class = fs::read(&file.path).doing("read a compiled class")?;
        needs.add([pin::calls_the_real_clock(&class), false]);
        consider(&file.name, &class);
    }
    if let Some(mut jar) = fs::File::open(entry).ok().and_then(|jar| zip::ZipArchive::new(jar).ok())
    {
        for index in 0..jar.len() {
            let Ok(file) = jar.by_index(index) else { continue };
            let name =
                file.enclosed_name().unwrap_or_default().to_string_lossy().replace('\\', "/");
            let mut bytes = Vec::new();
            let _ = file.take(LARGEST_CLASS).read_to_end(&mut bytes);
            if name.starts_with("META-INF/") {
                is_sealed |=
                    name.ends_with(".SF") || bytes.windows(12).any(|text| text == b"Sealed: true");
            } else if stays_within(&name) {
                consider(&name, &bytes);
            }
        }
    }
    if is_sealed && !changed.is_empty() {
        return Ok(None);
    }
    for (path, class) in changed {
        crate::base::disk::write_atomically(&path, &class)?;
    }
    cache::keep(scratch.path(), kept).map(Some)
}
