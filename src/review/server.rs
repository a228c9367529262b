//! HTTP for the desk. Only this machine can reach it, and only the page that holds the key is answered.

use std::net::Ipv4Addr;
use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, FromRequestParts, Query, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use tokio::net::TcpListener;

use super::desk::{Desk, MarkRequest, TabState};
use super::desks::Desks;
use super::play::Start;
use crate::base::error::{Context, Error, Result};
use crate::class::Rejection;
use crate::console::Typed;
use crate::report::class::page;

const LARGEST_REQUEST: usize = 64 << 20;
const MODULES: [&str; 6] = [
    include_str!("pages/server.js"),
    include_str!("pages/fields.js"),
    include_str!("pages/play.js"),
    include_str!("pages/marking.js"),
    include_str!("pages/decisions.js"),
    include_str!("pages/review.js"),
];
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// The desk that a request is for.
struct At(Arc<Desk>);

#[derive(Deserialize)]
struct Which {
    #[serde(default)]
    homework: String,
}

impl FromRequestParts<Arc<Desks>> for At {
    type Rejection = Response;

    async fn from_request_parts(
        request: &mut Parts,
        desks: &Arc<Desks>,
    ) -> std::result::Result<Self, Response> {
        let Query(Which { homework }) =
            Query::try_from_uri(&request.uri).map_err(IntoResponse::into_response)?;
        desks
            .desk(&homework)
            .map(Self)
            .map_err(|why| (StatusCode::UNPROCESSABLE_ENTITY, why.to_string()).into_response())
    }
}

/// Who is let in.
#[derive(Clone)]
struct Door {
    host: String,
    key: String,
}

#[derive(Deserialize)]
struct Key {
    key: String,
}

#[derive(Deserialize)]
struct Student {
    id: String,
}

#[derive(Deserialize)]
struct Numbered {
    number: usize,
}

#[derive(Deserialize)]
struct Said {
    play: u64,
    /// Without one, the input ends.
    line: Option<String>,
}

pub fn serve(desks: Arc<Desks>, announce: impl FnOnce(&str)) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .doing("start the server")?;
    let outcome = runtime.block_on(async {
        let listener =
            TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.doing("listen on 127.0.0.1")?;
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).doing("make a key")?;
        let host = listener.local_addr().doing("listen on 127.0.0.1")?.to_string();
        let door = Door { host, key: format!("{:032x}", u128::from_le_bytes(secret)) };
        let interrupted = interruption().doing("listen for Ctrl-C")?;
        announce(&format!("http://{}/?key={}", door.host, door.key));
        tokio::select! {
            served = axum::serve(listener, routes(desks, door)) => served.doing("serve the page"),
            () = interrupted => Ok(()),
        }
    });
    // A student's program may still be building, and nobody waits for it.
    runtime.shutdown_background();
    outcome
}

#[cfg(unix)]
fn interruption() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);

    Ok(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
    })
}

#[cfg(windows)]
fn interruption() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}

fn routes(desks: Arc<Desks>, door: Door) -> Router {
    let key = door.key.clone();
    let page = async move |State(desks): State<Arc<Desks>>, Query(which): Query<Which>| {
        answer(move || Ok(Html(desks.page(&which.homework, &key)?))).await
    };
    Router::new()
        .route("/", get(page))
        .route(
            "/script.js",
            get(async || {
                ([(header::CONTENT_TYPE, "text/javascript; charset=utf-8")], page::script(&MODULES))
            }),
        )
        .route("/feedback", get(feedback))
        .route("/news", get(news))
        .route("/student", get(student))
        .route("/mark", post(mark))
        .route("/undo", post(undo))
        .route("/play", post(play))
        .route("/say", post(say))
        .route("/stop", post(stop))
        .with_state(desks)
        .layer(DefaultBodyLimit::max(LARGEST_REQUEST))
        .layer(middleware::from_fn_with_state(door, guard))
}

/// Another host's name is what a page sends that has pointed its own name at this machine.
async fn guard(State(door): State<Door>, request: Request, next: Next) -> Response {
    let (headers, origin) = (request.headers(), format!("http://{}", door.host));
    let is_ours = headers.get(header::HOST).is_some_and(|host| *host == door.host)
        && headers.get_all(header::ORIGIN).iter().all(|its| *its == origin);
    // Hashes are compared in constant time.
    let fits =
        |Query(Key { key })| blake3::hash(key.as_bytes()) == blake3::hash(door.key.as_bytes());
    let mut response = match is_ours && Query::try_from_uri(request.uri()).is_ok_and(fits) {
        true => next.run(request).await,
        false => (StatusCode::FORBIDDEN, "Open the address that `homeplate review` printed.")
            .into_response(),
    };
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// The desk waits for disks and programs, so it works on a thread of its own.
async fn answer<T: IntoResponse>(
    work: impl FnOnce() -> std::result::Result<T, Rejection> + Send + 'static,
) -> Response {
    let respond = || match work() {
        Ok(answer) => answer.into_response(),
        Err(Rejection::Outdated(why)) => (StatusCode::CONFLICT, why).into_response(),
        Err(Rejection::Other(Error::Machine(why))) => {
            (StatusCode::INTERNAL_SERVER_ERROR, why.to_string()).into_response()
        }
        Err(Rejection::Other(why)) => {
            (StatusCode::UNPROCESSABLE_ENTITY, why.to_string()).into_response()
        }
    };
    let failed =
        |_| (StatusCode::INTERNAL_SERVER_ERROR, "homeplate failed internally").into_response();
    tokio::task::spawn_blocking(respond).await.unwrap_or_else(failed)
}

async fn feedback(At(desk): At, Query(student): Query<Student>) -> Response {
    answer(move || Ok(Html(desk.feedback(&student.id)?))).await
}

async fn news(At(desk): At, Query(known): Query<TabState>) -> Response {
    answer(move || Ok(Json(desk.news(&known)))).await
}

async fn student(At(desk): At, Query(student): Query<Student>) -> Response {
    answer(move || Ok(Json(desk.student(&student.id)?))).await
}

async fn mark(At(desk): At, Json(marks): Json<MarkRequest>) -> Response {
    answer(move || Ok(Json(desk.mark(&marks)?))).await
}

async fn undo(At(desk): At, Json(entry): Json<Numbered>) -> Response {
    answer(move || Ok(Json(desk.undo(entry.number)?))).await
}

async fn play(At(desk): At, Json(start): Json<Start>) -> Response {
    answer(move || Ok(Json(desk.play(start)?))).await
}

async fn say(At(desk): At, Json(Said { play, line }): Json<Said>) -> Response {
    answer(move || Ok(Json(desk.plays.say(play, line.map_or(Typed::EndOfInput, Typed::Line))?)))
        .await
}

async fn stop(At(desk): At, Json(said): Json<Said>) -> Json<()> {
    desk.plays.stop(said.play);
    Json(())
}
