//! A finding of a build as a diagnostic.

use intrinsics_core::Level;
use intrinsics_source as source;

use super::content::{Content, Label, Unit};
use super::origin::Origin;
use crate::build::Placed;
use crate::levels::Levels;
use crate::paths::canonical;
use crate::scan::Scan;

pub(super) fn describe(placed: &Placed, scan: &Scan, flags: &Levels) -> (Content, Origin, Unit) {
    let Placed { words, span, context, function, krate, owner, .. } = placed;
    let lint = words.lint();
    let own = krate
        .as_ref()
        .and_then(|krate| scan.built_crates.iter().find(|it| it.0.root == krate.root));
    let level = match own {
        Some((_, settings, source)) => {
            let around =
                source.as_ref().and_then(|it| holder(it, placed)).map(|it| &it.lint_levels[..]);
            settings.levels.then(flags).of(lint, lint.level(), around.unwrap_or_default(), &[])
        }
        // The user can't mend a dependency, so only what breaks the build is an error there.
        None if placed.fails_the_build => flags.of(lint, lint.level(), &[], &[]),
        None => flags.of(lint, lint.level(), &[], &[]).min(Level::Warn),
    };
    let mut content = Content::new(Some((lint, level)), words.message.clone(), span);
    content.labels[0].text = words.label.clone();
    let others = context.iter().filter(|(other, _)| other != span);
    content.labels.extend(others.map(|(span, text)| Label {
        span: span.clone(),
        text: text.clone(),
        is_primary: false,
    }));
    (content.notes, content.helps) = (words.notes.clone(), words.helps.clone());
    let intrinsic = placed.intrinsic.as_deref().unwrap_or_default();
    content.cause.link_name = intrinsic.to_owned();
    let item = function.as_ref().map_or("", |it| it.name());
    let origin = Origin::of_build(krate.as_ref(), owner, lint, item, intrinsic, span);
    (content, origin, krate.as_ref().map_or_else(|| Unit::of_dependency(owner), Unit::of))
}

/// The last function of that name which starts before the finding.
fn holder<'a>(
    source: &'a source::CrateSource,
    placed: &Placed,
) -> Option<&'a source::SourceFunction> {
    let wanted = placed.function.as_ref()?;
    let is_it = |it: &&source::SourceFunction| {
        it.name.text() == wanted.name()
            && it.name.line_column().0 <= wanted.line
            && canonical(it.name.file().path()).ok() == canonical(&wanted.file).ok()
    };
    source.functions().iter().filter(is_it).max_by_key(|it| it.name.range().start)
}
