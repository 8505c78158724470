//! The shims that a crate's source asks for.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use intrinsics_core::forms::Width;
use intrinsics_core::toolchain::Flags;
use intrinsics_core::{Lint, Target};
use intrinsics_shim::{Declared, ShimRequest};
use intrinsics_source::{Declaration, DeclarationForm, NoticeKind, Span};

use super::platforms::{Platforms, TargetGroups};
use crate::crate_source;
use crate::project::{Crate, Project};
use crate::session::Session;

/// One request, from one declaration.
#[derive(Clone)]
pub(crate) struct Requested {
    pub(crate) request: ShimRequest,
    pub(crate) declared: Declared,
    /// Those that compile the declaration.
    pub(crate) targets: Vec<Target>,
    /// Its types, in each way that they are written.
    pub(crate) widths: BTreeSet<Vec<Width>>,
    /// Its file and line, unless a procedural macro wrote it.
    pub(crate) place: Option<String>,
}

pub(crate) struct Requests {
    pub(crate) found: Vec<Requested>,
    /// Whether no declaration and no file was left unread.
    pub(crate) is_whole: bool,
}

impl Requests {
    /// Rustflags are left out, since the crate's users have others.
    pub(crate) fn read(
        project: &Arc<Project>,
        krate: &Crate,
        targets: &[Target],
        session: &Session,
    ) -> Result<Self> {
        let source = crate_source::read(project, krate, Vec::new(), Vec::new())?;
        let (groups, flags) =
            (TargetGroups::new(targets, krate.configuration(), session), Flags::default());
        let platforms = Platforms::new(&groups, krate, &flags, None, &[], session);
        let mut is_whole =
            source.notices().iter().all(|it| matches!(it.kind, NoticeKind::UnreachedFile(_)));
        let mut found = Vec::new();
        for declaration in source.declarations() {
            is_whole &= declaration.form() != DeclarationForm::Unreadable;
            if !may_have_shim(declaration) {
                continue;
            }
            let mut own: Vec<Requested> = Vec::new();
            for target in targets {
                let Some(platform) = platforms.get(target) else { continue };
                for variant in declaration.resolve(platform.cfg) {
                    let requests = declaration.shim_requests(&variant, platform.cfg);
                    is_whole &= !requests.is_empty();
                    let widths = declaration.widths(&variant, target);
                    for request in requests {
                        match own.iter_mut().find(|it| it.request == request) {
                            Some(known) => {
                                known.targets.push(target.clone());
                                known.widths.insert(widths.clone());
                            }
                            None => own.push(Requested {
                                request,
                                declared: declaration.declared(),
                                widths: BTreeSet::from([widths.clone()]),
                                targets: vec![target.clone()],
                                place: Some(place(&variant.link_name.span)),
                            }),
                        }
                    }
                }
            }
            found.append(&mut own);
        }
        Ok(Self { found, is_whole })
    }
}

/// A block that allows `unsupported_bypass` keeps its declarations as they are.
fn may_have_shim(declaration: &Declaration) -> bool {
    let lint = Lint::UnsupportedBypass;
    match declaration.declared() {
        Declared::InBlock => false,
        Declared::InCheckedBlock => {
            declaration.attribute().is_some_and(|it| !it.allow.contains(&lint))
        }
        Declared::OutsideBlock | Declared::WithFallback => true,
    }
}

fn place(span: &Span) -> String {
    format!("{}:{}", crate::paths::shown(span.file().path()), span.line_column().0)
}
