//! Modules, and the files that they and `include!` bring in.

use super::context::{Container, ItemContext, Location};
use super::items::Item;
use super::reader::CrateReader;
use super::strings::Purpose;
use crate::condition::first_match_or_none;
use crate::model::{Binding, ItemDefinition};
use crate::syntax::{RustAttributes, Token, TokenCursor};
use crate::{CfgCondition, Doubt, Notice, NoticeKind, ReadError, Span};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Opening a file again counts as this many tokens towards the token limit.
const COST_OF_REOPENING: usize = 2000;

impl CrateReader<'_> {
    pub(super) fn module(&mut self, mut item: Item<'_>) -> Result<(), ReadError> {
        let (Some(token), Some(name)) = (item.rest.peek(), item.rest.ident()) else {
            return self.unknown_item(item);
        };
        let body = item.rest.body();
        let (paths, default) = first_match_or_none(
            item.attributes.named("path").map(|path| (path.condition.clone(), path.input)),
        );
        for (condition, tokens) in paths {
            let context = item.context.when(&condition);
            for (path, context) in self.paths(tokens, &token.span, &context)? {
                let path = context.location.folder.join(path);
                self.module_at(&item, token, body, (&path, None), &context)?;
            }
        }
        if default != CfgCondition::FALSE {
            let folder = item.context.location.children.join(name);
            let (flat, nested) = (folder.with_extension("rs"), folder.join("mod.rs"));
            let place = match body {
                Some(_) => (&*folder, None),
                None if !flat.exists() && nested.exists() => (&*nested, None),
                None => (&*flat, Some(&*folder)),
            };
            self.module_at(&item, token, body, place, &item.context.when(&default))?;
        }
        Ok(())
    }

    /// `path` is the module's file, or its folder if it is inline.
    fn module_at(
        &mut self,
        item: &Item<'_>,
        name: &Token,
        body: Option<&[Token]>,
        (path, children): (&Path, Option<&Path>),
        outer: &ItemContext,
    ) -> Result<(), ReadError> {
        let scope = self.found.unit.add_scope(outer.scope, false);
        let mut context = outer.entering(scope, Container::Module);
        let file_tokens;
        let tokens = if let Some(body) = body {
            let open_files = outer.location.open_files.clone();
            context.location = Arc::new(Location {
                file_folder: outer.location.file_folder.clone(),
                folder: path.to_owned(),
                children: path.to_owned(),
                open_files,
            });
            body
        } else {
            file_tokens = self.open(path, children, &name.span, &mut context)?;
            &file_tokens
        };
        let inner = RustAttributes::inner(&mut TokenCursor::new(tokens), self.features());
        let is_used =
            CfgCondition::any([item.attributes, &inner].map(|it| it.when_has("macro_use")));
        if is_used != CfgCondition::FALSE {
            let further = outer.macro_use.as_deref().unwrap_or_default().iter();
            let further = further.map(|(condition, scope)| (is_used.and(condition), *scope));
            context.macro_use =
                Some([(is_used.clone(), outer.scope)].into_iter().chain(further).collect());
        }
        let condition = outer.local_condition.and(&inner.condition());
        let binding = Binding {
            condition,
            visibility: item.visibility,
            definition: ItemDefinition::Module(scope),
        };
        self.found.unit.bind(outer.scope, name.ident().unwrap_or_default().into(), binding);
        self.contents(tokens, &context)
    }

    pub(super) fn include(
        &mut self,
        arguments: &[Token],
        call: &Span,
        context: &ItemContext,
    ) -> Result<(), ReadError> {
        for (path, mut context) in self.paths(arguments, call, context)? {
            let path = context.location.file_folder.join(path);
            let tokens = self.open(&path, None, call, &mut context)?;
            let first_scope = self.found.unit.next_scope();
            self.contents(&tokens, &context)?;
            if matches!(context.container, Container::Block) {
                self.keep_outside(call, &tokens, first_scope, &context, Doubt::InIncludedFile);
            }
        }
        Ok(())
    }

    /// The values of a string that names a file, each with the context that it applies in.
    fn paths(
        &mut self,
        tokens: &[Token],
        span: &Span,
        context: &ItemContext,
    ) -> Result<Vec<(PathBuf, ItemContext)>, ReadError> {
        let mut paths = Vec::new();
        for (condition, text) in
            self.strings(tokens, Purpose::Name, context).map_err(|limit| limit.at(span))?
        {
            let context = context.when(&condition);
            match text.unresolved {
                None => paths.push((text.known.into(), context)),
                Some(reason) => self.notice(NoticeKind::UnknownPath(reason), span, &context),
            }
        }
        Ok(paths)
    }

    /// Tokenises a file and moves `context` into it. A missing or circular one has no tokens.
    fn open(
        &mut self,
        path: &Path,
        children: Option<&Path>,
        span: &Span,
        context: &mut ItemContext,
    ) -> Result<Vec<Token>, ReadError> {
        let canonical = match dunce::canonicalize(path) {
            Ok(canonical) => canonical,
            Err(cause)
                if matches!(
                    cause.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                ) =>
            {
                self.notice(NoticeKind::MissingFile(path.to_owned()), span, context);
                return Ok(Vec::new());
            }
            Err(cause) => return Err(ReadError::Read { path: path.to_owned(), cause }),
        };
        let mut open_files = context.location.open_files.clone();
        if open_files.iter().any(|open| **open == canonical) {
            self.notice(NoticeKind::CircularFile(path.to_owned()), span, context);
            return Ok(Vec::new());
        }
        let (file, tokens) = self.prefetcher.take(path)?;
        // Opening a file again costs extra, because a few files can include one another in
        // exponentially many ways.
        let is_new = self.found.reached.insert(canonical.clone());
        let cost = if is_new { tokens.len() } else { file.text().len() + COST_OF_REOPENING };
        self.budget.spend(cost).map_err(|limit| limit.at(span))?;
        open_files.push(canonical.into());
        let folder = path.parent().unwrap_or(path);
        context.location = Arc::new(Location {
            file_folder: folder.to_owned(),
            folder: folder.to_owned(),
            children: children.unwrap_or(folder).to_owned(),
            open_files,
        });
        (context.call_site, context.whole_call) = (None, None);
        // A dependency's modules are not read ahead, since most may be configured out.
        if self.prefix().is_some() {
            self.prefetcher.request_modules(&tokens, &context.location.children);
        }
        Ok(tokens)
    }

    fn notice(&mut self, kind: NoticeKind, span: &Span, context: &ItemContext) {
        let notice = Notice {
            kind,
            span: span.clone(),
            condition: context.condition.clone(),
            lint_levels: context.levels.clone(),
        };
        self.found.unit.note_unread(context.scope, notice.to_string());
        self.found.notices.push(notice);
    }
}
